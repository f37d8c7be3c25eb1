// The strings, functions and locations of a pprof file. proto/pprof.proto names the fields.
#pragma once

#include "model/profile.h"
#include "readers/pprof/wire.h"

enum {
    TL_PPROF_OWN = 1001, // The first of the fields that tracelift adds to a message.
    TL_PPROF_STANDARD_FIELDS = 16,
    TL_PPROF_OWN_FIELDS = 5
};

// A message's integer fields, by number; 0 when absent.
typedef struct {
    uint64_t at[TL_PPROF_STANDARD_FIELDS], own[TL_PPROF_OWN_FIELDS];
} tl_pprof_integers;

typedef TL_ARRAY(tl_cursor) tl_message_array;

typedef struct {
    tl_arena *scratch;
    const char *name;
    tl_profile *profile;
    tl_pprof_integers summary;
    tl_message_array sample_types, samples, mappings, locations, functions, recordings;
    tl_string_array strings;
    tl_map location_ids;       // To an index of `frame_starts`.
    tl_u32_array frame_starts; // Location i is frames[frame_starts[i]] up to frames[frame_starts[i + 1]].
    tl_u32_array frames;
    int64_t spare_work;
} tl_pprof_file;

// Sorts the file's messages into their tables, and adds the frames to the profile.
bool tl_read_pprof_tables(tl_pprof_file *file, tl_bytes bytes);

// Damage sticks in the diag: these then give zeros or an empty string.
tl_pprof_integers tl_pprof_integers_of(tl_pprof_file *file, tl_cursor message);
const char *tl_pprof_string(tl_pprof_file *file, uint64_t index);
// Counts bytes or frames that were gone through, since a file can refer to one huge entry again and again.
// Fails when they are out of all proportion to its size.
bool tl_pprof_spend(tl_pprof_file *file, size_t work);
// Returns false.
bool tl_pprof_damaged(tl_pprof_file *file, const char *what);
