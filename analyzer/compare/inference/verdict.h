// Judges measurements: the verdict, its reason, the culprit and every row's figures.
#pragma once

#include "analyzer/compare/inference/measurements.h"

// `comparison` has its descriptions, its sides and its named rows. This fills in the rest and ranks the rows.
bool tl_judge(tl_arena *arena, tl_arena *scratch, tl_measurements *measurements, const tl_criteria *criteria,
              tl_comparison *comparison);
// Lets the comparison's further totals count towards its verdict. `culprit` is that of another
// metric, and may have no name.
void tl_weigh_further_totals(tl_comparison *comparison, const tl_culprit *culprit);
