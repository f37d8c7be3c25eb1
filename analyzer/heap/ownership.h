// Charges every object to what a user would call its owner, in a way that stays the same from one snapshot to
// the next.
//
// The shortest path from a root does not: in a service it runs through whichever socket or timer happens to
// be near. Nor does the dominator tree serve, since it gives an object that two collections share to neither.
// So the tree starts both at the statics and at each lone object, the only one of its type, which is what a
// service's singletons are. The user's go first. An object takes its collections whole before any element has
// its turn.
#pragma once

#include "model/heap_results.h"

// The tree has `details`. Objects that nothing reaches are left out.
bool tl_find_ownership(tl_arena *arena, const tl_heap *heap, tl_path_tree *tree);
