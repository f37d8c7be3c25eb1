// Takes the scheduler's noise out of sampled time.
//
// A sample weighs the gap since the one before. On a busy machine the gaps are mostly chance, and sums of
// them vary far more than counts of samples do. But long gaps can also belong to a function, as when it
// causes collections. So a row's samples get one weight on both sides, unless their gaps clearly changed.
#pragma once

#include "analyzer/compare/measurements.h"

// `table` has its totals and `unit_samples`. The amounts of `evened` are only for comparing rows with each
// other: a recording weighs by its samples there, so that one which the machine held up counts no more for
// it.
bool tl_even_out_gaps(tl_arena *arena, const tl_measurements *table, tl_measurements *evened);
