// Adds a profile up by the lines of the user's own code.
#pragma once

#include "model/lines.h"

bool tl_total_lines(tl_arena *arena, const tl_profile *profile, tl_line_totals *totals);
void tl_sort_lines_by_self(tl_line_totals *totals);
