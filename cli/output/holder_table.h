// The dominator tree as a table.
#pragma once

#include "analyzer/pattern.h"
#include "model/heap_results.h"
#include "model/table.h"

typedef struct {
    size_t rows;
    tl_pattern *focus, *ignore; // May be NULL.
    double least_share;
    uint64_t depth; // 0 for no limit.
} tl_heap_view;

static inline double tl_share_of_heap(const tl_snapshot *snapshot, int64_t bytes) {
    return snapshot->bytes ? (double)bytes / (double)snapshot->bytes : 0;
}

// Sets `truncated` if a limit left a holder out.
bool tl_holder_table(tl_arena *arena, const tl_heap_summary *summary, const tl_heap_view *view,
                     tl_table *table, bool *truncated);
