// A Perfetto trace, packet by packet, in any order of time. Failures stick in the arena's diag.
//
//     tl_perfetto trace = tl_perfetto_begin(arena, out, earliest);
//     uint64_t track = tl_perfetto_track(&trace, tl_perfetto_process(&trace, pid, "shop").track, "GC");
//     tl_perfetto_slice(&trace, track, start, duration, "Generation 2", notes, TL_COUNT_OF(notes));
#pragma once

#include "base/intern.h"
#include "proto/perfetto.pb-c.h"
#include "writers/profile/protobuf.h"

// A process or thread. Its ids are made up where Perfetto would misread the real ones.
typedef struct {
    uint64_t track;
    uint32_t pid, tid;
} tl_perfetto_owner;

typedef struct {
    tl_arena *arena;
    tl_output *out;
    int64_t earliest; // Becomes timestamp 0, as Perfetto has no negative ones.
    uint64_t tracks;
    tl_intern_table owner_keys;
    TL_ARRAY(tl_perfetto_owner) owners;
} tl_perfetto;

// `earliest` is at most 0.
tl_perfetto tl_perfetto_begin(tl_arena *arena, tl_output *out, int64_t earliest);
uint64_t tl_perfetto_timestamp(const tl_perfetto *trace, int64_t time);

// Any packet. These fill in its sequence id and flags, and the second its timestamp too.
void tl_perfetto_write(tl_perfetto *trace, Perfetto__TracePacket *packet);
void tl_perfetto_write_at(tl_perfetto *trace, int64_t time, Perfetto__TracePacket *packet);
void tl_perfetto_intern(tl_perfetto *trace, Perfetto__InternedData *data);

// Each is described once, so the first name stays. A NULL name leaves it unnamed.
tl_perfetto_owner tl_perfetto_process(tl_perfetto *trace, uint32_t process_id, const char *name);
// A thread's own track holds its flame chart. Slices on one track must nest, so give others a track under it.
tl_perfetto_owner tl_perfetto_thread(tl_perfetto *trace, uint32_t process_id, uint64_t thread_id,
                                     const char *name);
// A new track under a process's or a thread's.
uint64_t tl_perfetto_track(tl_perfetto *trace, uint64_t parent, const char *name);
uint64_t tl_perfetto_counter_track(tl_perfetto *trace, uint64_t parent, const char *name,
                                   Perfetto__CounterDescriptor__Unit unit);

// What the UI lists when an event is selected.
typedef struct {
    const char *name;
    const char *text; // NULL for a number.
    int64_t number;
} tl_perfetto_note;

enum {
    TL_PERFETTO_MOST_NOTES = 16
};

void tl_perfetto_slice(tl_perfetto *trace, uint64_t track, int64_t start, int64_t duration, const char *name,
                       const tl_perfetto_note *notes, size_t note_count);
void tl_perfetto_instant(tl_perfetto *trace, uint64_t track, int64_t time, const char *name,
                         const tl_perfetto_note *notes, size_t note_count);
void tl_perfetto_counter(tl_perfetto *trace, uint64_t track, int64_t time, int64_t value);

// A small packet, packed once to be written at many times. It may hold numbers only.
typedef struct {
    uint8_t bytes[47];
    uint8_t size;
} tl_perfetto_stencil;

tl_perfetto_stencil tl_perfetto_make_stencil(tl_perfetto *trace, Perfetto__TracePacket *packet);
void tl_perfetto_stamp(tl_perfetto *trace, int64_t time, const tl_perfetto_stencil *stencil);
