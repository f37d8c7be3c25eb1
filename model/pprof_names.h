// What metrics and labels are called in pprof files, for their writer and their reader.
#pragma once

#include "model/profile.h"

// The labels that samples get without being asked.
#define TL_PPROF_THREAD "thread"
#define TL_PPROF_THREAD_ID "tid"
#define TL_PPROF_PROCESS_ID "pid"
#define TL_PPROF_TYPE "type"
#define TL_PPROF_ENDPOINT "endpoint"

// The sample type that a differential profile has in place of the count.
#define TL_PPROF_BASE "base"

typedef struct {
    const char *name, *unit;
} tl_pprof_type;

// Each sample has a count and a weight.
static inline tl_pprof_type tl_pprof_count_type(tl_metric metric) {
    return (tl_pprof_type){tl_metric_describe(metric)->pprof_count, "count"};
}

static inline tl_pprof_type tl_pprof_weight_type(tl_metric metric) {
    const tl_metric_info *info = tl_metric_describe(metric);
    return (tl_pprof_type){info->pprof_weight, info->kind == TL_CELL_DURATION ? "nanoseconds" : info->unit};
}
