// The exact dominator tree. An object retains those that would be unreachable without it.
#pragma once

#include "model/heap.h"

// The tree in preorder: the object at position p retains those at positions p up to ends[p].
// Objects that no root reaches come last, from position `reached`, and retain only themselves.
typedef struct {
    uint32_t reached;
    uint32_t *objects, *ends;
    double *bytes_before; // One more than there are objects.
} tl_dominators;

bool tl_find_dominators(tl_arena *arena, const tl_heap *heap, tl_dominators *dominators);

static inline double tl_retained_at(const tl_dominators *dominators, uint32_t position) {
    return dominators->bytes_before[dominators->ends[position]] - dominators->bytes_before[position];
}

// What the instances in each group of types retain, with nothing counted twice. `group_of_type` may hold
// TL_NONE; if it is NULL, each type is a group. NULL when there is no memory.
double *tl_retained_by_group(tl_arena *arena, const tl_heap *heap, const tl_dominators *dominators,
                             const uint32_t *group_of_type, size_t group_count);
