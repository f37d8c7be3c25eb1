// Finds out whether two profiles differ in more than the program.
#pragma once

#include "model/comparison.h"

// Whether the sides' recordings alternate in time, and no two overlap. Then a machine that changes its speed
// does so for both sides.
bool tl_took_turns(const tl_profile profiles[TL_SIDES]);

// Warns. `comparison` has its sides. Fails when the criteria need something that a side lacks.
bool tl_check_fairness(tl_arena *scratch, const tl_profile profiles[TL_SIDES], const tl_criteria *criteria,
                       const tl_comparison *comparison);
// For a comparison of any kind that has its sides.
void tl_warn_of_single_recordings(tl_diag *diag, const tl_comparison *comparison);
// Whether only one side was recorded with the right to sample the kernel. Warns if so.
bool tl_differ_in_kernel_time(tl_diag *diag, const tl_profile profiles[TL_SIDES],
                              const tl_criteria *criteria);
bool tl_has_allocation_ticks(const tl_profile profiles[TL_SIDES]);
