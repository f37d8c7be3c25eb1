// The figures of a comparison's rows, and its list of calls that changed.
#pragma once

#include "analyzer/compare/inference/study.h"

// The intervals of each table hold all at once, but for the culprit's, which must be set.
bool tl_fill_tables(tl_arena *arena, const tl_study *study, bool adjusts, tl_comparison *comparison);
// Makes every changed row inconclusive, and empties the list of calls.
void tl_withhold_row_verdicts(tl_comparison *comparison);
// Once the comparison has its verdict.
void tl_rank_tables(tl_comparison *comparison);
