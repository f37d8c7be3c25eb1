// Finds the heap snapshots in one capture, and builds their graphs in the same pass if they are wanted.
#pragma once

#include "readers/heap/graph_store.h"
#include "readers/heap/type_names.h"
#include "readers/heap/walks.h"
#include "readers/input/inputs.h"

typedef struct {
    tl_snapshot snapshot; // A .gcdump's `objects`, and whether it was cut, are known only with its graph.
    const char *file;     // As messages name it.
    size_t walk;          // Among the capture's walks, counting from 0.
    int64_t time, end;    // Of a walk, in its capture.
    tl_walk_cause cause;
    tl_stored_graph graph;
} tl_found_snapshot;

// Set the first four members and zero the rest.
typedef struct {
    tl_arena *arena;
    tl_graph_store *graphs;
    bool builds_graphs, is_pipe;

    const char *file;
    tl_type_names *names;                    // NULL for a .gcdump.
    TL_ARRAY(tl_found_snapshot *) snapshots; // Without the walks that were only by-products.
} tl_heap_scan;

// Fills the first two consumers. The scan is complete once the stream has been read with them.
bool tl_prepare_walk_scan(tl_heap_scan *scan, const char *file, tl_shared_names *shared,
                          tl_nettrace_readers *readers);
// A damaged file is an error, or a warning if it is one of a folder's or an archive's.
bool tl_scan_gcdump(tl_heap_scan *scan, const tl_input *input);
// Frees the graphs and forgets the snapshots.
void tl_discard_scan(tl_heap_scan *scan);

// Builds one graph from a second reading of the scanned capture.
bool tl_rebuild_graph(const tl_heap_scan *scan, tl_found_snapshot *found, tl_stream *stream);
// The last snapshot in a file of heap walks, without its strings. It is left alone if there is none.
bool tl_count_last_walk(tl_diag *diag, const char *path, tl_snapshot *snapshot);
