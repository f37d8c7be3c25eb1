// The objects around the largest instances of some types, within a budget.
#pragma once

#include "analyzer/heap/paths.h"
#include "analyzer/heap/retention.h"

typedef struct {
    const tl_heap *heap;
    const bool *chosen;
    tl_heap_type_array types; // A copy that outlives the graph.
    double *retained;         // By object.
    double retained_together; // By the chosen types.
    tl_path_tree tree;
    tl_object_paths each;
} tl_retention_basis;

// Fills `nodes`, `edges` and `truncated`. In full, the graph has each instance, every object that refers to
// one, and the shortest paths to all of those.
bool tl_build_object_graph(tl_arena *arena, const tl_retention_basis *basis, tl_retention_budget budget,
                           tl_retention *retention);
