// The call tree from the roots down, or from chosen functions up to their callers.
#pragma once

#include "model/totals.h"

typedef struct {
    // By function; NULL for the top-down tree. A stack counts once, from its innermost match. Only the
    // matches can then have `self`, since a caller is never the leaf.
    const bool *callers_of;
    double least_share; // Smaller branches are left out.
    uint32_t most_depth;
} tl_tree_options;

bool tl_build_call_tree(tl_arena *arena, const tl_profile *profile, const tl_tree_options *options,
                        tl_call_tree *tree);
