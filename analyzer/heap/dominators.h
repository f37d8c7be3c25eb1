// The exact dominator tree. An object retains those that would be unreachable without it.
#pragma once

#include "analyzer/heap/object_marks.h"
#include "base/bits.h"

// An object's children are the objects that it alone refers to, and the shared ones that are listed for it.
// The roots count as one more object, after the last.
typedef struct {
    const tl_heap *heap;
    uint8_t *marks;
    tl_ranked_set listed;  // The objects that have a list.
    uint32_t *list_starts; // By rank among those, and one more.
    uint32_t *lists;
} tl_dominators;

bool tl_find_dominators(tl_arena *arena, const tl_heap *heap, tl_dominators *dominators);
