// Sorts every object into a tree of type chains from the roots.
#pragma once

#include "analyzer/heap/dominators.h"
#include "model/heap_results.h"

// Each object's own shortest path. The caller provides the arrays.
typedef struct {
    uint32_t *paths;     // In the tree.
    uint32_t *holders;   // TL_NONE for an object that a root holds, or nothing does.
    uint32_t *distances; // How many objects lie between it and its root.
} tl_object_paths;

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
