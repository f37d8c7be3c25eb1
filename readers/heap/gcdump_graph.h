// Turns a .gcdump's node table into the heap graph: its pseudo-nodes become labelled roots.
#pragma once

#include "base/cursor.h"
#include "model/heap.h"

typedef struct {
    uint32_t node_count, root;
    const uint8_t *offsets; // 32 bits for each node.
    tl_bytes blob;
    const int32_t *default_sizes; // Beside the heap's reported types.
    uint64_t *addressless;        // A bit for each node. It is used up.

    uint64_t undefined_nodes; // Results: those that are referred to, but never described.
    bool is_damaged;
} tl_gcdump_nodes;

// The heap has its reported types, and may have an address for each node. Also fills the snapshot's totals.
bool tl_build_gcdump_graph(tl_gcdump_nodes *nodes, tl_heap *heap, tl_snapshot *snapshot);
