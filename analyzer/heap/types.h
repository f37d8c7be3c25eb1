#pragma once

#include "model/heap.h"

// Fills `types` from `reported`: spells nested names in full, also as arguments and elements, merges what is
// one type, and counts instances.
bool tl_name_heap_types(tl_heap *heap);
