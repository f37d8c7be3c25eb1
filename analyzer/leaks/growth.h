// How each type of the last whole snapshot changed over a history, and on which path.
#pragma once

#include "base/map.h"
#include "model/heap_results.h"

enum {
    TL_RUNNERS_UP = 3
};

typedef struct {
    int64_t *counts, *sizes; // In each snapshot of the history.
    int64_t *steps;          // Bytes gained since the whole snapshot before, less the tracer's. By `whole`.
    int64_t latest_objects;  // Gained in the last of those steps.
    size_t first_step;       // The caller's: the steps from this one on are to be blamed; 0 for none.
    uint32_t path;           // In the last whole snapshot: the one that grew.
    uint32_t runners_up[TL_RUNNERS_UP], runner_up_count; // The next, each under a holder of its own.
} tl_type_growth;

typedef struct {
    const tl_heap_history *history;
    TL_ARRAY(size_t) whole; // Indices of the history.
    const tl_heap_summary *last;
    bool is_mixed; // Its formats spell names differently.
    tl_type_growth
        *types; // Beside the last summary's. One that cannot be told from an earlier one stays zero.
    tl_map types_by_key;
    int64_t *path_gains;    // Beside the last summary's paths: bytes gained over the blamed steps.
    uint32_t *path_holders; // Beside them too: the path of depth 1 at or above each.
} tl_growth;

// With fewer than two whole snapshots, `types` stays NULL. Counts and sizes are from `arena`.
bool tl_measure_growth(tl_arena *arena, tl_arena *scratch, const tl_heap_history *history, tl_growth *growth);
// Sets `path` and the runners-up for each type that has a `first_step`.
bool tl_blame_paths(tl_arena *scratch, tl_growth *growth);

// What a root's object and all below it gained.
typedef struct {
    uint32_t path; // Of depth 1, in the last summary.
    size_t first_step;
    int64_t gained;
} tl_holder_growth;

// Sets each one's `gained`, once the paths are blamed.
bool tl_measure_holders(tl_diag *diag, const tl_growth *growth, tl_holder_growth *holders, size_t count);
