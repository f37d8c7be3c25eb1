// On which paths of the last whole snapshot the suspected types grew.
#pragma once

#include "analyzer/leaks/growth.h"

enum {
    TL_RUNNERS_UP = 3
};

typedef struct {
    size_t first_step; // The caller's: the steps from this one on are blamed. 0 if the type is no suspect.
    int64_t *counts, *sizes;                             // In each snapshot of the history.
    uint32_t path;                                       // The one that grew most.
    uint32_t runners_up[TL_RUNNERS_UP], runner_up_count; // The next, each under another root object.
} tl_type_blame;

typedef struct {
    tl_type_blame *types;   // Beside the last summary's types.
    int64_t *path_gains;    // Beside its paths: bytes gained over the blamed steps.
    uint32_t *root_objects; // Beside them too: the path of depth 1 at or above each.
} tl_blame;

// Completes a blame whose types have their `first_step`. Counts and sizes are in `arena`.
bool tl_blame_paths(tl_arena *arena, tl_arena *scratch, const tl_growth *growth, tl_blame *blame);
