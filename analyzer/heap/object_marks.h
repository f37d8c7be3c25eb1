// A byte for each object, which says what the search for dominators knows of it.
//
// An object is *shared* if a root holds it, or more than one reference from other objects. Any other is
// *private*: its one holder dominates it, so nothing more need be kept about it.
#pragma once

#include "model/heap.h"

enum {
    TL_MARKS_IN_BLOCK = 32, // A mark's low bits count the shared objects before it in its block.
    TL_MARK_SHARED = 32,
    TL_MARK_REACHED = 64,
    TL_MARK_SETTLED = 128, // Two roots lead to it apart, so no further reference matters.
};

typedef struct {
    uint8_t *marks;          // With one more, which stands for all the roots.
    uint32_t *shared_before; // By block.
    uint32_t shared_count;
} tl_object_marks;

bool tl_mark_shared_objects(tl_arena *arena, const tl_heap *heap, tl_object_marks *marks);

// How many shared objects come before this one, which is shared.
static inline uint32_t tl_shared_rank(const tl_object_marks *marks, uint32_t object) {
    return marks->shared_before[object / TL_MARKS_IN_BLOCK] + marks->marks[object] % TL_MARKS_IN_BLOCK;
}
