// The exact dominator tree. An object retains those that would be unreachable without it.
#pragma once

#include "base/bits.h"
#include "model/heap.h"

// An object's children are the objects that it alone refers to, and the shared ones that are listed for it.
// The roots count as one more object, after the last.
typedef struct {
    const tl_heap *heap;
    uint64_t *shared, *reached;
    tl_ranked_set listed;  // The objects that have a list.
    uint32_t *list_starts; // By rank among those, and one more.
    uint32_t *lists;
} tl_dominators;

bool tl_find_dominators(tl_arena *arena, const tl_heap *heap, tl_dominators *dominators);
