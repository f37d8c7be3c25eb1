// A heap's totals by type, namespace or root.
#pragma once

#include "model/heap_results.h"

// Each group is described as a type would be; a namespace or root has only a name and figures. `included` has
// a flag for each of the heap's types. A root counts the objects whose path starts there, and retains what
// its own objects do, whatever their type.
bool tl_group_heap(tl_arena *arena, const tl_heap *heap, tl_heap_grouping grouping, const bool *included,
                   tl_heap_type_array *groups);
