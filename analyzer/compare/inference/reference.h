// Weighs the functions that make up the reference.
//
// One that varies between recordings far more than its samples explain, as memory-bound code does on a shared
// machine, would pass its noise on to everything that is measured against it. So each is weighed by the
// inverse of that excess, by iteratively reweighted least squares. Differences between the sides play no
// part.
#pragma once

#include "analyzer/compare/inference/study.h"

// Leaves the study's sums up to date.
void tl_weigh_reference(tl_study *study);
