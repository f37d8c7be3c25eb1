// What whole types retain.
#pragma once

#include "analyzer/heap/dominators.h"

// What the instances in each group of types retain, with nothing counted twice. `group_of_type` may hold
// TL_NONE; if it is NULL, each type is a group. NULL when there is no memory.
double *tl_retained_by_group(tl_arena *arena, const tl_dominators *dominators, const uint32_t *group_of_type,
                             size_t group_count);
