// The retained size of every single object.
#pragma once

#include "analyzer/heap/dominators.h"

// What each object retains, and what those of the `chosen` types do together. NULL when there is no memory.
double *tl_retained_by_object(tl_arena *arena, const tl_dominators *dominators, const bool *chosen,
                              double *together);
