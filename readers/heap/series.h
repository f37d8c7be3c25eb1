// The heap snapshots behind some inputs, in the order in which they were taken.
//
// Adding an input only scans it: for its snapshots, whether they are whole, and for type and module names,
// which a walk may lack and take from other captures of its process. Graphs are then read one at a time.
// A .gcdump that is the twin of a raw walk is left out.
#pragma once

#include "model/capture.h"
#include "model/heap.h"
#include "readers/input/inputs.h"
#include "readers/nettrace/nettrace.h"

typedef struct tl_heap_series tl_heap_series;

typedef struct {
    bool keep_addresses;
    // A single file's graph, if it has just one, is built by the scan, which saves reading it again.
    bool read_ahead;
    // Optional. The scan offers each file that is no capture, and tells of each nettrace that it has read.
    tl_input_visitor visit_other;
    bool (*after_capture)(void *context, const char *path, bool is_pipe, const tl_capture *capture,
                          size_t walks);
    void *context;
} tl_series_options;

// NULL on failure. Free it before the arena.
tl_heap_series *tl_heap_series_new(tl_arena *arena, tl_series_options options);
void tl_heap_series_free(tl_heap_series *series); // NULL is fine.

// `path` is as for tl_visit_inputs(). It is no error if it holds no snapshot. More may be added after
// reading.
bool tl_heap_series_add(tl_heap_series *series, const char *path);

// A pipe gives its bytes once. Whoever else reads it lets the series scan in the same pass, and then settles
// it.
typedef struct {
    tl_input_visitor visit_other;
    bool (*before_trace)(void *context, const tl_input *input, tl_nettrace_readers *others);
    void *context;
} tl_scan_hooks;
bool tl_is_pipe(const char *path);
bool tl_heap_series_join(tl_heap_series *series, const char *pipe, tl_scan_hooks *hooks);
bool tl_heap_series_settle(tl_heap_series *series);

void *tl_heap_series_context(const tl_heap_series *series);
size_t tl_heap_series_length(const tl_heap_series *series);
// Valid until the next addition. A .gcdump's `objects`, and whether it was cut, are known only in its graph.
const tl_snapshot *tl_heap_series_at(const tl_heap_series *series, size_t index);
// Warns when the snapshots are of several processes, or were put in another order than they were added in.
void tl_heap_series_check_order(const tl_heap_series *series);

// Warns if it is incomplete or sampled.
bool tl_report_snapshot(tl_diag *diag, const tl_snapshot *snapshot);

// The graph's types are not yet named. It is freed after the call.
typedef bool (*tl_graph_visitor)(void *context, tl_heap *heap);
// Reports each incomplete or sampled snapshot as it is read. One from a pipe can be read only once.
bool tl_heap_series_read(tl_heap_series *series, size_t first, size_t count, tl_graph_visitor visit,
                         void *context);
