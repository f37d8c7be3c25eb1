// The samples that no line of the user's accounts for.
#pragma once

#include "model/totals.h"

// Adds up, as `self`, the samples whose stack has no line of the user's. Each goes to its innermost function
// of the user's or of a package, or else to its innermost managed one. Rows are heaviest first.
bool tl_total_unplaced(tl_arena *arena, const tl_profile *profile, tl_totals *totals);
