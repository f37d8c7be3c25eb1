// A hash table lists its objects in any order. They are quicker to visit region by region, since neighbours
// in the graph's arrays share cache lines.
#pragma once

#include "model/heap.h"

enum {
    TL_LEAST_ORDERED_BY_REGION = 2048 // Fewer are not worth it.
};

// A block with the objects in nearly rising order. NULL when there is no memory.
uint32_t *tl_order_by_region(tl_arena *arena, const tl_heap *heap, const uint32_t *objects, uint32_t count);
