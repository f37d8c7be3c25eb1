// Sorts every object into a tree of type chains from the roots.
#pragma once

#include "analyzer/heap/dominators.h"
#include "model/heap_results.h"

typedef struct {
    uint32_t holder;   // TL_NONE for an object that a root holds, or nothing does.
    uint32_t distance; // How many objects lie between it and its root.
} tl_last_step;

// Each object's own shortest path. The search writes these in its own order, which spares it cache misses.
// The caller provides the arrays, each with an entry for every object.
typedef struct {
    uint32_t *places; // By object: where it is in the other two.
    uint32_t *paths;  // In the tree.
    tl_last_step *steps;
} tl_object_paths;

static inline tl_last_step tl_last_step_to(const tl_object_paths *each, uint32_t object) {
    return each->steps[each->places[object]];
}

static inline uint32_t tl_path_of_object(const tl_object_paths *each, uint32_t object) {
    return each->paths[each->places[object]];
}

// The label of objects that no root reaches. In an incomplete snapshot they need not be garbage.
static inline const char *tl_unreached_label(const tl_heap *heap) {
    return heap->snapshot.complete ? TL_NO_ROOT : "[root unknown]";
}

// By the shortest strong chain, static roots first. `each` may be NULL.
bool tl_find_paths(tl_arena *arena, const tl_heap *heap, tl_path_tree *tree, const tl_object_paths *each);
// By the dominator tree, with siblings of one type merged.
bool tl_find_holders(tl_arena *arena, const tl_dominators *dominators, tl_path_tree *tree);
// How many objects some root reaches; TL_NONE when there is no memory.
uint32_t tl_count_reachable(tl_diag *diag, const tl_heap *heap);
