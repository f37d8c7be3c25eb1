// From a command's inputs to named heap graphs, one at a time.
#pragma once

#include "cli/arguments.h"
#include "cli/input/trace.h"
#include "model/heap_results.h"
#include "readers/heap/series.h"

extern const tl_option tl_snapshot_options[]; // --snapshot

// Scans the paths. The series may be empty; free it with tl_heap_series_free(). NULL on failure.
tl_heap_series *tl_open_heaps(tl_cli *cli, const char *const *paths, size_t count, bool keep_addresses);
// For a command that loads its operands as traces first. Before that, this starts an empty series, which
// listens in if there is one operand and it is a pipe. NULL on failure.
tl_heap_series *tl_expect_heaps(tl_cli *cli, tl_trace_set *set, bool keep_addresses);
// Afterwards, if the set had snapshots, this completes the series.
bool tl_gather_heaps(tl_cli *cli, tl_heap_series *series);
// Fails, saying how to take one, unless the series has a snapshot. `path` is for the message.
bool tl_require_heaps(tl_cli *cli, const tl_heap_series *series, const char *path);
// Its index, or that of the last one if none is whole.
size_t tl_last_whole_snapshot(const tl_heap_series *series);
// The index that --snapshot names; by default that of the last whole snapshot. The series is not empty.
bool tl_choose_snapshot(tl_cli *cli, const tl_heap_series *series, size_t *index);

// The graph is freed after the call.
typedef bool (*tl_heap_visitor)(void *context, const tl_heap *heap);
bool tl_visit_heaps(tl_cli *cli, tl_heap_series *series, size_t first, size_t count, tl_heap_visitor visit,
                    void *context);

// All of the above, for the one snapshot that a command is about.
bool tl_visit_chosen_heap(tl_cli *cli, const char *const *paths, size_t count, bool keep_addresses,
                          tl_heap_visitor visit, void *context);
// A summary of every snapshot, in the command's arena, as tl_find_leaks() wants them.
bool tl_load_timeline(tl_cli *cli, tl_heap_series *series, tl_heap_timeline *timeline);
