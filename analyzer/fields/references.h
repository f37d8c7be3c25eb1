// Names a heap's references. A walk lists an object's in the order of their offsets, but leaves out the
// nulls. So each is matched to the earliest field that can hold it, and again to the latest; where the two
// agree, no other field is possible.
#pragma once

#include "analyzer/fields/type_system.h"
#include "model/heap.h"

// Sets the heap's `edge_fields` and `fields`, which borrow from the system. `terms` lies beside the heap's
// types.
bool tl_name_references(tl_type_system *system, const uint32_t *terms, tl_heap *heap);
