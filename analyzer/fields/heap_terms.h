// Ties a heap's types to the terms of a type system.
#pragma once

#include "analyzer/fields/type_system.h"
#include "model/heap.h"

// `modules` has the system's index, or TL_NONE, for each of the heap's modules. The result has a term for
// each of the heap's `types`. NULL when there is no memory.
const uint32_t *tl_terms_of_heap(tl_arena *arena, tl_type_system *system, const tl_heap *heap,
                                 const uint32_t *modules);
// Sets `is_delegate` in the heap's types.
void tl_mark_delegates(const tl_type_system *system, const uint32_t *terms, tl_heap *heap);
