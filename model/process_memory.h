// The whole process beside its managed heap.
#pragma once

#include "model/process_samples.h"

// The process just before one collection. A size that is not known is -1.
typedef struct {
    int64_t resident_bytes;
    int64_t unmanaged_bytes; // Memory that no file backs, less the managed heap.
} tl_memory_point;

typedef struct {
    bool is_known; // The recording has samples of the process. Otherwise all else is zero.
    tl_process_sample first, last;
    int64_t peak_resident_bytes;

    tl_memory_point *points; // One for each snapshot of a history, or for each collection.
    bool has_growth;         // At least two of them have their unmanaged bytes.
    int64_t unmanaged_growth, unmanaged_per_step;
    int64_t growth_span;    // The time in which it grew by that much.
    uint32_t streak;        // Steps in a row, up to the last, in which it grew.
    bool is_unmanaged_leak; // That growth is steady, and too large for warm-up.
} tl_process_memory;
