#pragma once

#include "model/heap.h"
#include "readers/symbols/store.h"

// Names the types in a heap walk of a NativeAOT program from its symbols, and warns if they are not found.
bool tl_name_native_types(tl_symbol_store *store, tl_heap *heap);
