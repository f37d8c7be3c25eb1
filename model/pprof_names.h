// What metrics and labels are called in pprof files, for their writer and their reader.
#pragma once

#include "model/profile.h"

// The labels that samples get without being asked.
#define TL_PPROF_THREAD "thread"
#define TL_PPROF_THREAD_ID "tid"
#define TL_PPROF_PROCESS_ID "pid"
#define TL_PPROF_TYPE "type"

// The sample type that a differential profile has in place of the count.
#define TL_PPROF_BASE "base"

typedef struct {
    const char *name, *unit;
} tl_pprof_type;

// Each sample has a count and a weight. The names are Go's where it has the metric, so that servers know
// them.
static inline tl_pprof_type tl_pprof_count_type(tl_metric metric) {
    static const char *const names[] = {
        [TL_METRIC_CPU] = "samples",
        [TL_METRIC_WALL] = "samples",
        [TL_METRIC_ALLOC] = "alloc_objects",
        [TL_METRIC_EXCEPTIONS] = "samples",
        [TL_METRIC_CONTENTION] = "contentions",
        [TL_METRIC_RETAINED] = "inuse_objects",
    };
    return (tl_pprof_type){names[metric], "count"};
}

static inline tl_pprof_type tl_pprof_weight_type(tl_metric metric) {
    static const tl_pprof_type types[] = {
        [TL_METRIC_CPU] = {"cpu", "nanoseconds"},          [TL_METRIC_WALL] = {"wall", "nanoseconds"},
        [TL_METRIC_ALLOC] = {"alloc_space", "bytes"},      [TL_METRIC_EXCEPTIONS] = {"exceptions", "count"},
        [TL_METRIC_CONTENTION] = {"delay", "nanoseconds"}, [TL_METRIC_RETAINED] = {"inuse_space", "bytes"},
    };
    return types[metric];
}
