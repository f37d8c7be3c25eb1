// What `record` and `snapshot` have to say when they are done. Times are in nanoseconds.
#pragma once

#include "model/ending.h"
#include "model/findings.h"
#include "model/totals.h"

typedef struct {
    const char *name, *display;
    int64_t self;
    double share;
} tl_hot_function;

typedef struct {
    const char *folder, *runtime_version;
    int64_t pid, duration, bytes;
    uint64_t lost_events, lost_samples;
    size_t snapshots;
    bool is_flight;
    int64_t kept; // Of a flight recording's duration.
    size_t saves;
    bool has_cpu, has_allocations, has_exact_frames, used_kernel_sampler;

    const char *stop_reason;    // As in the manifest: "exit", "duration", "max_size" and so on.
    int exit_code, exit_signal; // Negative when not known.
    const char *exit_signal_name;
    tl_ending ending; // As the recorder saw it.

    TL_ARRAY(tl_hot_function) functions; // The hottest first.
    tl_category_split categories;
    const tl_waiting *waiting; // May be NULL.
    bool has_profile;          // It could be read, so no functions means that no thread was busy.
    const tl_leak_report *leaks;
    tl_explanation problems; // Without the notes.
} tl_recording_summary;

typedef struct {
    const char *folder, *path, *program;
    const char *gcdump; // NULL when none was written.
    int64_t pid, pause;
    uint64_t objects, bytes;
} tl_snapshot_receipt;
