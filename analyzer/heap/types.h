#pragma once

#include "model/heap.h"

// Fills `types` from `reported`: spells nested names in full, also as arguments and elements, merges what is
// one type, and counts instances.
bool tl_name_heap_types(tl_heap *heap);
// A copy that outlives the graph.
bool tl_copy_heap_types(tl_arena *arena, const tl_heap *heap, tl_heap_type_array *types);
bool tl_copy_heap_type(tl_arena *arena, const tl_heap_type *type, tl_heap_type *copy);
