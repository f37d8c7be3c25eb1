// Finds the parts of a program that changed, by forward selection: the clearest change is taken out of the
// reference, and what is left is tested again.
#pragma once

#include "analyzer/compare/inference/study.h"

typedef struct {
    bool found;        // Some part changed, and the observations are marked.
    bool is_ambiguous; // The rest changing the other way would explain the recordings nearly as well.
    bool is_edited;    // One is a call that is made from more lines than before, or from fewer.
    tl_sums changed;   // Of all that is marked.
} tl_selection;

// For a change whose direction is known beforehand, tested alone.
static inline double tl_one_sided_alpha(const tl_study *study) {
    return 2 * study->criteria->error_rate;
}

// With probability `alpha` at most, something is found in identical programs.
bool tl_select_changes(tl_study *study, double alpha, tl_selection *selection);
