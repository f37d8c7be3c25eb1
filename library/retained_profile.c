#include "library/retained_profile.h"

#include "analyzer/heap/summary.h"

bool tl_query_retained_profile(tl_arena *arena, const tl_heap *heap, const tl_filter *filter,
                               tl_profile *profile) {
    // With references missing, a holder would be billed for what it only shares. Show the types alone.
    tl_heap shown = *heap;
    if (!heap->snapshot.complete) shown.roots.count = 0;
    tl_heap_summary summary;
    return tl_summarize_heap(arena, &shown, TL_SUMMARY_HOLDERS, &summary) &&
           tl_retained_profile(arena, &summary, profile) && tl_filter_profile(profile, filter);
}
