// What the flight recorder's files share. Times are on the monotonic clock.
#pragma once

#include "base/units.h"
#include "recorder/flight/flight.h"
#include "recorder/flight/saved_span.h"
#include "recorder/flight/trace_segments.h"
#include "recorder/flight/triggers.h"
#include "recorder/process/probe.h"

enum {
    // The runtime sends its events ten times a second.
    TL_DELIVERY_TIME = 150 * TL_NS_PER_MS
};

// The trace and the samples have a segment of each number.
typedef struct {
    uint64_t number;
    int64_t start;
    int64_t bytes; // Of both.
} tl_kept_segment;

typedef struct {
    int64_t *last_saved;     // For each rule.
    tl_diag diag;            // The span's: failing to save one does not end the recording.
    tl_saved_span span;      // Its folder is NULL unless one is being saved.
    uint64_t first_left_out; // 0 until its last segment is known.
    bool has_reached_cap;
} tl_saving;

struct tl_flight {
    const tl_flight_options *options;
    const char *trace_folder, *samples_folder, *saves_folder;
    TL_ARRAY(tl_kept_segment) segments; // The last is being written.
    bool is_trace_cut_due;              // The trace is still in the segment before the last.
    size_t snapshots_seen;

    tl_trace_segments *trace; // NULL when only snapshots are recorded.
    tl_event_watch watch;
    int64_t next_resumption;
    uint64_t lost_events_seen;
    tl_thread_leak thread_leaks[TL_LEAKING_KIND_COUNT];

    tl_triggers triggers;
    tl_probe probe;
    int64_t next_probe, last_look;
    tl_saving saving;
};

// rotation.c
// Notes a new segment and has the sampler begin it. The trace follows when its events up to then have come.
bool tl_begin_segment(tl_recorder *recorder, int64_t start);
// Whether only the last segment is still being written.
bool tl_is_cut_done(const tl_recorder *recorder);
// Completes it without waiting for late events.
void tl_force_cut(tl_recorder *recorder);
void tl_rotate_segments(tl_recorder *recorder, int64_t now);
bool tl_thin_kept_snapshots(const tl_recorder *recorder);
void tl_measure_segments(tl_recorder *recorder);

// saving.c
void tl_check_triggers(tl_recorder *recorder, int64_t now);
void tl_finish_saving(tl_recorder *recorder);
