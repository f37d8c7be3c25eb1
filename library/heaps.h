// The graphs of the catalogue's snapshots, and their summaries. One graph is in memory at a time.
// The snapshots must have been listed: see library/snapshots.h.
#pragma once

#include "library/snapshots.h"
#include "model/heap_results.h"
#include "readers/heap/graph_store.h"

// The graph with its types named, after a warning if it is incomplete or sampled. It lasts until the next
// call that takes the catalogue. NULL on failure.
const tl_heap *tl_query_heap(tl_catalogue *catalogue, size_t index);
// The same without names, which is quicker.
const tl_heap *tl_query_bare_heap(tl_catalogue *catalogue, size_t index);
// Lists the snapshots, and gives the graph for a number as tl_choose_snapshot() takes it.
const tl_heap *tl_query_chosen_heap(tl_catalogue *catalogue, size_t number);

// Names the statics of a graph that one of those gave, and if asked its other references too.
bool tl_name_fields_of(tl_catalogue *catalogue, const tl_heap *heap, bool with_references);

// A summary with paths and ownership for every snapshot, packed (see analyzer/heap/packing.h). Only the last
// whole one is not, and it also has the TL_SUMMARY_ parts `last_parts`. The result is in `arena`, and points
// into the catalogue.
bool tl_query_history(tl_catalogue *catalogue, tl_arena *arena, unsigned last_parts,
                      tl_heap_history *history);

// For the graph store: summarises a graph and frees it, if nothing that is still to be read can add to it.
// The context is the catalogue.
bool tl_retire_graph(void *context, tl_stored_graph *graph);
