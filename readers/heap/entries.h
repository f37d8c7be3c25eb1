// The series' record of one snapshot, and how those records are ordered.
#pragma once

#include "readers/heap/type_names.h"
#include "readers/heap/walks.h"

// A graph that was built by the scan.
typedef struct {
    tl_arena arena;
    tl_heap heap;
    bool is_parked; // Its large arrays are in the series' temporary file.
    int64_t parked_at;
    uint32_t edge_count;
} tl_held_graph;

typedef struct {
    tl_snapshot snapshot;
    const char *path, *file; // As added (NULL for a pipe), and as messages name the file itself.
    size_t addition, capture,
        walk;                   // Counting from 0: among the paths, the path's captures, the capture's walks.
    size_t order;               // Among all that were found.
    const tl_type_names *names; // NULL for a .gcdump.
    int64_t time, end;          // Of a walk, in its capture.
    tl_walk_cause cause;
    tl_held_graph *graph; // May be NULL.
    int64_t rank;         // For sorting.
} tl_series_entry;

typedef TL_ARRAY(tl_series_entry *) tl_series_entries;

// Whether one of a capture's walks is only a by-product of taking another.
bool tl_is_stray_walk(tl_series_entry *const *walks, size_t count, size_t index);
// Fills `ordered` with those of `found` that are not twins or copies, in the order in which they were taken.
bool tl_order_snapshots(tl_arena *arena, const tl_series_entries *found, tl_series_entries *ordered);
// Whether there is nothing to say that two entries are of different runs.
bool tl_may_be_one_process(const tl_series_entry *a, const tl_series_entry *b);
