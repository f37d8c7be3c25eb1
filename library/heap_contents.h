// What fills one snapshot, and why some of its objects are alive.
#pragma once

#include "analyzer/heap/retention.h"
#include "analyzer/heap/selection.h"
#include "library/catalogue.h"

// The heap is one that library/heaps.h gave. The results are in `arena`, and do not outlast the heap.
bool tl_query_heap_groups(tl_arena *arena, const tl_heap *heap, const tl_heap_selection *selection,
                          tl_heap_groups *groups);
// Fails for an incomplete snapshot.
bool tl_query_dominators(tl_arena *arena, const tl_heap *heap, const tl_heap_selection *selection,
                         tl_dominator_view *view);
// `type` is as for tl_choose_types().
bool tl_query_retention(tl_arena *arena, const tl_heap *heap, const char *type, tl_retention_budget budget,
                        tl_retention *retention);
