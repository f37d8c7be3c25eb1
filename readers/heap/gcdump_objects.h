// Decodes the objects of a .gcdump's node table, on every core.
#pragma once

#include "readers/heap/gcdump_nodes.h"

// Fills the heap's arrays and the snapshot's totals, unless the table turns out to be damaged. `held_pseudo`
// gets the pseudo-nodes that objects refer to.
bool tl_read_gcdump_objects(tl_arena *scratch, tl_gcdump_nodes *nodes, tl_heap *heap, tl_snapshot *snapshot,
                            tl_u32_array *held_pseudo);
