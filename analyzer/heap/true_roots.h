// The runtime reports a plugin's statics as roots, but they live only as long as their collectible context
// does.
#pragma once

#include "model/heap.h"

// Takes away the static roots of contexts that are being unloaded, so that paths show what keeps those alive.
// The heap's types must be named.
bool tl_drop_unloading_statics(tl_heap *heap);
