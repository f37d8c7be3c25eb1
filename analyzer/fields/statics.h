// Finds the declarations of a heap's static roots, of which the runtime gives only the field's name. It gives
// nothing at all for a generic type's statics, nor from .NET 9 on for thread statics; those become roots of
// their own where only one declaration fits.
#pragma once

#include "analyzer/fields/type_system.h"
#include "model/heap.h"

// `terms` lies beside the heap's types. The roots then borrow from the system.
bool tl_name_statics(tl_type_system *system, const uint32_t *terms, tl_heap *heap);
