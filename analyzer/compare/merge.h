// Puts the stacks of two builds' profiles into one, in which a function is itself whatever its number.
#pragma once

#include "analyzer/profile/copy.h"
#include "model/comparison.h"

// Follows the name of something that is gone, when something else has taken the name.
#define TL_BASE_MARK " [base]"

typedef struct {
    const tl_profile *profile;
    unsigned left_out;            // A bit for each tl_category whose stacks are not kept.
    double *stack_weights, total; // Of the stacks that are kept.
    tl_profile_copier copier;     // Its `stacks` and `functions` lead to the merged profile.
} tl_merged_side;

// Set each side's first two fields. The sides' arrays live in `scratch`.
bool tl_merge_sides(tl_arena *scratch, tl_merged_side sides[TL_SIDES], tl_profile *merged);
