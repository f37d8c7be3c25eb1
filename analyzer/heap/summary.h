// What is kept of a heap graph.
#pragma once

#include "model/heap_results.h"
#include "model/profile.h"

// What to work out besides each type's count and bytes.
enum {
    TL_SUMMARY_RETAINED = 1, // Each type's retained bytes.
    TL_SUMMARY_PATHS = 2,
    TL_SUMMARY_HOLDERS = 4,
    TL_SUMMARY_OWNERSHIP = 8,
};

bool tl_summarize_heap(tl_arena *arena, const tl_heap *heap, unsigned parts, tl_heap_summary *summary);

// The summary's holders as a TL_METRIC_RETAINED profile: a stack runs from a root label down the dominator
// tree, and weighs the own bytes of the objects at its end.
bool tl_retained_profile(tl_arena *arena, const tl_heap_summary *summary, tl_profile *profile);
