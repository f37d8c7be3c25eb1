#include "library/heap_contents.h"

#include "analyzer/heap/groups.h"
#include "analyzer/heap/summary.h"

bool tl_query_heap_groups(tl_arena *arena, const tl_heap *heap, const tl_heap_selection *selection,
                          tl_heap_groups *groups) {
    const bool *included = tl_select_types(arena, heap, selection);
    *groups = (tl_heap_groups){.grouping = selection->grouping};
    if (!included || !tl_group_heap(arena, heap, selection->grouping, included, &groups->rows)) return false;
    tl_sort_heap_groups(&groups->rows, selection->order);
    return true;
}

bool tl_query_dominators(tl_arena *arena, const tl_heap *heap, const tl_heap_selection *selection,
                         tl_dominator_view *view) {
    if (!heap->snapshot.complete) return TL_FAIL(arena->diag, dominators_of_incomplete, heap->snapshot.name);
    return tl_summarize_heap(arena, heap, TL_SUMMARY_HOLDERS, &view->summary) &&
           tl_select_dominators(arena, selection, view);
}

bool tl_query_retention(tl_arena *arena, const tl_heap *heap, const char *type, tl_retention_budget budget,
                        tl_retention *retention) {
    const bool *chosen = tl_choose_types(arena, heap, type);
    return chosen && tl_explain_retention(arena, heap, chosen, budget, retention);
}
