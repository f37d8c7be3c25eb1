// Which of a heap's types or dominators to show, and in which order.
#pragma once

#include "analyzer/pattern.h"
#include "model/heap_results.h"

typedef enum {
    TL_ORDER_BY_BYTES,
    TL_ORDER_BY_RETAINED,
    TL_ORDER_BY_COUNT
} tl_heap_order;

typedef struct {
    tl_pattern *focus, *ignore; // May be NULL.
    // For a table.
    tl_heap_grouping grouping;
    tl_heap_order order;
    // For the dominator tree.
    double least_share;
    uint64_t depth; // 0 for no limit.
} tl_heap_selection;

// A flag for each of the heap's types. Warns if none is left. NULL on failure.
bool *tl_select_types(tl_arena *arena, const tl_heap *heap, const tl_heap_selection *selection);
void tl_sort_heap_groups(tl_heap_type_array *groups, tl_heap_order order);
// Completes a view that has its summary.
bool tl_select_dominators(tl_arena *arena, const tl_heap_selection *selection, tl_dominator_view *view);
