// Turns the entries of one heap walk's events into a graph.
#pragma once

#include "base/cursor.h"
#include "base/map.h"
#include "model/heap.h"
#include "readers/heap/walk_targets.h"

typedef struct {
    tl_heap *heap;
    uint32_t pointer_size;
    tl_u32_array headers, edge_starts;
    tl_u64_array addresses;
    tl_walk_targets targets;
    uint64_t claimed_edges;
    tl_u64_array root_addresses; // Beside the heap's `roots`.
    tl_u64_array dependents;     // Key, value, key, value.
    tl_map type_numbers;
} tl_walk_graph;

// The size of each event's entries, apart from their pointers.
enum {
    TL_NODE_ENTRY_REST = 24,
    TL_EDGE_ENTRY_REST = 4,
    TL_ROOT_ENTRY_REST = 5
};

// These take `count` whole entries. After a lost event, nodes cannot be matched `with_edges`.
bool tl_walk_add_nodes(tl_walk_graph *graph, const uint8_t *entries, uint32_t count, bool with_edges);
bool tl_walk_add_edges(tl_walk_graph *graph, const uint8_t *entries, uint32_t count);
bool tl_walk_add_roots(tl_walk_graph *graph, const uint8_t *entries, uint32_t count);
bool tl_walk_add_dependents(tl_walk_graph *graph, const uint8_t *entries, uint32_t count);
// These entries vary in size.
bool tl_walk_add_statics(tl_walk_graph *graph, tl_cursor entries);
// Steps over one of those; false when it is not all there.
bool tl_skip_static_entry(tl_cursor *entries);

// Resolves addresses and hands the arrays to the heap, whose reported types then have only their ids.
bool tl_walk_finish(tl_walk_graph *graph, bool keep_addresses);
