// Turns estimates into the figures and verdicts of rows and totals.
#pragma once

#include "analyzer/compare/inference/study.h"

// A total, with its verdict. `least_amount` is the smallest change that can matter.
tl_change tl_change_of_total(const tl_estimate *estimate, const tl_criteria *criteria, double least_amount,
                             double alpha);
// Sets its recorded amount. Whatever the machine did, a total that rose has not improved, and one that fell
// has not regressed.
void tl_note_recorded_total(const tl_design *design, tl_change *total);
// A part, with its verdict. With `adjusts`, the drift is taken out where there is a rest to measure it by.
tl_change tl_change_of_part(const tl_study *study, const tl_sums *sums, bool adjusts, double alpha);

// Whether the interval rules out no change, and reaches a change that matters.
bool tl_suggests_change(const tl_change *change, double threshold);
