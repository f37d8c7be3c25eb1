// Pairs the items of two ordered lists, where an edit may have inserted, removed or moved some.
#pragma once

#include "base/array.h"

// How alike two items are; 0 or less if they cannot be the same.
typedef double (*tl_likeness)(const void *context, size_t base, size_t new);

// Lists whose lengths multiply to more than this are too long to align.
enum {
    TL_MOST_ALIGNED_PAIRS = 1 << 18
};

// For each new item its base item, or TL_NONE: the pairs that keep their order and are most alike in sum.
// NULL when there is no memory.
uint32_t *tl_align(tl_arena *arena, size_t base_count, size_t new_count, tl_likeness likeness,
                   const void *context);

// 1 for equal amounts, falling to 0 as one dwarfs the other.
static inline double tl_closeness(double a, double b) {
    return a == b ? 1 : TL_MIN(a, b) / TL_MAX(a, b);
}
