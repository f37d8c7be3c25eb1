// The files that a recording keeps so that it has source lines on any machine.
#pragma once

#include "model/trace.h"
#include "readers/symbols/store.h"

typedef struct {
    const char *path; // In the recording: under symbols/ or sources/, with forward slashes and no "..".
    tl_bytes bytes;   // The store's.
} tl_program_file;

typedef TL_ARRAY(tl_program_file) tl_program_file_array;

// Appends the assemblies, PDBs and sources of the user's own modules among those added to the store.
// Each has passed the check of its id or checksum, and no two have the same path.
bool tl_collect_program_files(tl_arena *arena, tl_symbol_store *store, tl_program_file_array *files);
// Appends the list of the methods in the trace's inline trees whose assemblies are not among those, if there
// are any.
bool tl_collect_inlined_names(tl_arena *arena, tl_symbol_store *store, const tl_trace *trace,
                              tl_program_file_array *files);
