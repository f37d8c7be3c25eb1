// One side may lack more stacks than the other, as when it was recorded with fewer rights. Any part may then
// have lost that much, and the total may have gained it, so such a change decides nothing.
#pragma once

#include "analyzer/compare/inference/study.h"

// Sets the study's `stackless`, and warns if it does.
void tl_find_missing_stacks(tl_study *study);
// Whether they could explain half of the change of a part, or of the study's whole.
bool tl_may_be_missing_stacks(const tl_study *study, const tl_sums *sums);
