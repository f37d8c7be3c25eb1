// What some captures hold, and how far they can be trusted.
#pragma once

#include "model/ending.h"
#include "model/heap_results.h"
#include "model/process_samples.h"
#include "model/symbols.h"
#include "model/totals.h"
#include "model/trace.h"

typedef struct {
    const char *name;
    uint64_t events;
} tl_provider_count;

typedef TL_ARRAY(tl_provider_count) tl_provider_counts;

// How far a profile can be trusted. Each trace adds to it.
typedef struct {
    uint64_t frames, unknown_frames; // Counted once per sample.
    uint64_t cut_samples;            // Whose stack reached the runtime's limit.
    int64_t capped_ns;               // Time between ticks that no sample stands for.
    // The samples of the work of being recorded, which are left out.
    int64_t tracer_samples, tracer_ns;
    bool busy_is_estimated;
} tl_profile_quality;

typedef TL_ARRAY(tl_module_symbols) tl_module_list;

// It borrows from the catalogue.
typedef struct {
    tl_trace_array traces;
    const tl_trace *main_trace; // The one with the most samples, else the first; NULL without traces.
    bool is_pprof;              // There are only pprof files.
    bool complete;              // Every capture and snapshot is.

    // Over all the traces.
    int64_t duration_ns;
    uint64_t events, lost_events, damaged_bytes, managed_samples;
    tl_provider_counts providers; // The busiest first.
    tl_module_list modules;       // The user's first and the framework's last.

    // Of CPU time, or of what the pprof files measure.
    tl_profile profile;
    tl_profile_quality quality;
    tl_amount busy, waiting;

    // What the recorder noted, if the input is one recording.
    bool exact_frames, has_exit_code, has_exit_signal;
    int64_t exit_value;
    tl_ending ending;
    tl_process_samples process_samples;
    tl_process_usage usage; // Over all the recordings; its duration is 0 if it is not known.

    tl_heap_history snapshots; // Only the `snapshot` of each is filled in.
    size_t last_whole_snapshot;
    uint32_t reachable_objects; // In that one, if it is a .gcdump.
} tl_overview;
