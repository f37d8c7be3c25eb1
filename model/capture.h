// What one nettrace stream says about itself, and how much of it could be read.
#pragma once

#include "base/cursor.h"
#include "base/map.h"

typedef enum {
    TL_PROVIDER_OTHER,
    TL_PROVIDER_RUNTIME,   // Microsoft-Windows-DotNETRuntime
    TL_PROVIDER_RUNDOWN,   // Microsoft-Windows-DotNETRuntimeRundown
    TL_PROVIDER_SAMPLER,   // Microsoft-DotNETCore-SampleProfiler
    TL_PROVIDER_EVENTPIPE, // Microsoft-DotNETCore-EventPipe
    TL_PROVIDER_SYSTEM,    // Universal.System: processes, their mappings and symbols.
    TL_PROVIDER_KERNEL,    // Universal.Events: the kernel's samples.
} tl_provider;

typedef struct {
    tl_provider provider;
    const char *provider_name;
    const char *name; // Empty for the runtime's own events.
    uint32_t id, version, level;
    uint64_t keywords;
    tl_bytes fields; // The rest of the metadata record, as stored: field descriptions, then optional tags.
    bool has_compact_fields; // They are described as in version 6.
    uint32_t index;          // In the capture's `event_types`.
    uint64_t count;
} tl_event_type;

typedef struct {
    uint64_t id;
    uint32_t process_id;
    const char *name;
} tl_named_thread;

// Every time that a reader gives is in nanoseconds since the capture's start.
typedef struct {
    const char *name; // For messages.
    uint32_t format_version, pointer_size, process_id, processor_count;
    uint32_t process; // The same number for all captures of one process. The library assigns it.
    int64_t start_unix_ns;
    int64_t start_clock_ns; // On the machine's monotonic clock, which all captures of a process share.
    int64_t sampling_interval_ns;

    TL_ARRAY(tl_event_type *) event_types;
    TL_ARRAY(tl_named_thread) named_threads; // From version 6. Of two entries, the later is the newer name.
    tl_map other_runtimes; // Its keys are the processes whose .NET events were left out for `process_id`'s.
    uint64_t bytes, events, lost_events;
    int64_t duration_ns;
    bool is_segmented; // It is the latest span of a flight recording, and began in mid-session.
    bool cut_off;
    uint64_t damaged_bytes;
} tl_capture;

static inline bool tl_capture_is_complete(const tl_capture *capture) {
    return !capture->cut_off && !capture->damaged_bytes;
}

static inline bool tl_same_process(const tl_capture *a, const tl_capture *b) {
    return a->process == b->process;
}

// Whether one is a copy of the other, whole or not.
bool tl_same_session(const tl_capture *a, const tl_capture *b);
