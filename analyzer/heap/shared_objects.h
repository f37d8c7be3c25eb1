// The depth-first search that dominators start from.
//
// The *head* of an object is the nearest shared object at or above it in the search. Shared objects are
// numbered from 1 as they are found, and 0 stands for all the roots.
#pragma once

#include "analyzer/heap/object_marks.h"

// An object on the search's way to another: its depth in the high half, and the object in the low half. Of
// two on one way, the lesser is nearer to the roots. Depth 0 is the roots, whose object is the heap's object
// count.
typedef uint64_t tl_ancestor;

static inline uint32_t tl_ancestor_depth(tl_ancestor ancestor) {
    return (uint32_t)(ancestor >> 32);
}

// A reference to a shared object from below one that was found later. Both are numbers.
typedef struct {
    uint32_t held, head;
} tl_back_reference;

typedef struct {
    tl_object_marks marks;
    uint32_t count;    // Of the numbers, 0 included.
    uint32_t *numbers; // By rank among the shared objects; 0 if no root reaches it.
    // These are by number.
    uint32_t *parents; // The head of the holder through which it was found.
    uint32_t *depths;
    tl_ancestor *forks; // The highest ancestor at which the way to one of its holders leaves its own way.
    TL_ARRAY(tl_back_reference) back_references;
} tl_shared_objects;

bool tl_search_shared_objects(tl_arena *arena, const tl_heap *heap, tl_shared_objects *objects);
