// Finds the calls that one build makes from more lines of the user's code than the other.
#pragma once

#include "analyzer/compare/inference/study.h"

// Per function: positive if a caller has more lines that call it on the new side, negative if fewer. A line
// that is too small to matter may have been missed on the other side, so it is never the extra one. NULL when
// there is no memory.
int *tl_compare_call_sites(const tl_study *study);
