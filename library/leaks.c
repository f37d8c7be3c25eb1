#include "library/leaks.h"

#include "analyzer/heap/summary.h"
#include "analyzer/leaks/leaks.h"
#include "library/heaps.h"
#include "library/type_symbols.h"

static size_t count_whole(const tl_catalogue *catalogue) {
    size_t whole = 0;
    for (size_t i = 0; i < tl_snapshot_count(catalogue); i++) whole += tl_snapshot_at(catalogue, i)->complete;
    return whole;
}

bool tl_query_leaks(tl_catalogue *catalogue, tl_arena *arena, const tl_leak_request *request,
                    tl_leak_result *result) {
    if (!tl_require_snapshots(catalogue)) return false;
    // With nothing to compare, the largest holders are the best guess.
    unsigned last_parts = request->last_parts | (count_whole(catalogue) == 1 ? TL_SUMMARY_HOLDERS : 0);
    return tl_query_history(catalogue, arena, last_parts, &result->history) &&
           tl_find_leaks(arena, &result->history, request->min_growth, &result->report) &&
           tl_add_allocation_sites(catalogue, arena, &result->report);
}
