// Names a heap's statics and references from the type tables of its modules.
#pragma once

#include "library/catalogue.h"
#include "model/heap.h"

// The heap's types must be named.
bool tl_add_field_names(tl_catalogue *catalogue, tl_heap *heap, bool with_references);
