// Turns a .gcdump's node table into the heap graph: its pseudo-nodes become labelled roots.
#pragma once

#include "readers/heap/gcdump_nodes.h"

// The heap has its reported types, and may have an address for each node. Also fills the snapshot's totals.
bool tl_build_gcdump_graph(tl_gcdump_nodes *nodes, tl_heap *heap, tl_snapshot *snapshot);
