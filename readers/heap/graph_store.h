// Keeps heap graphs between the pass that builds them and their use. One is in memory at a time; the others
// wait in a temporary file, or are dropped if their input can be read again.
#pragma once

#include "model/heap.h"

#include <stdio.h>

typedef enum {
    TL_GRAPH_GONE,
    TL_GRAPH_IN_MEMORY,
    TL_GRAPH_PARKED
} tl_graph_state;

typedef struct {
    tl_graph_state state;
    tl_arena arena;
    tl_heap heap;
    bool is_irreplaceable; // It came through a pipe.
    bool is_named;         // Its types have their names.
    void *owner;           // For `retire`.
    fpos_t parked_at;
    uint32_t edge_count;
} tl_stored_graph;

// Set the members above the empty line, and zero the rest.
typedef struct {
    tl_diag *diag;
    bool keeps_addresses;
    bool keeps_earlier; // Earlier graphs will be wanted too, so parking them saves reading them again.
    // Optional. It is offered the graph in memory when another is begun, and may use and drop it.
    bool (*retire)(void *context, tl_stored_graph *graph);
    void *context;

    tl_stored_graph *in_memory;
    FILE *parking;
    int64_t parked_bytes;
} tl_graph_store;

// Makes room, and gives the graph an empty heap to build in. NULL on failure.
tl_heap *tl_begin_graph(tl_graph_store *store, tl_stored_graph *graph);
// Brings a parked graph back into memory.
bool tl_fetch_graph(tl_graph_store *store, tl_stored_graph *graph);
void tl_drop_graph(tl_graph_store *store, tl_stored_graph *graph);
// Drop every graph first.
void tl_close_graph_store(tl_graph_store *store);
