// Warns when two profiles differ in more than the program.
#pragma once

#include "analyzer/compare/verdict/judge.h"

// `comparison` has its sides. Fails when the criteria need something that a side lacks.
bool tl_check_fairness(tl_arena *scratch, const tl_profile profiles[TL_SIDES], const tl_criteria *criteria,
                       const tl_comparison *comparison);
// For a comparison of any kind that has its sides.
void tl_warn_of_single_runs(tl_diag *diag, const tl_comparison *comparison, const char *recording_noun);
