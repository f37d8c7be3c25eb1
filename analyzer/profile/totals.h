// Adds a profile up. A group counts once per stack, however often it recurs, and once per tick for its share.
#pragma once

#include "model/totals.h"

tl_amount tl_whole_amount(const tl_profile *profile);

// The groups that have samples, heaviest self first.
bool tl_profile_totals(tl_arena *arena, const tl_profile *profile, tl_grouping grouping, tl_totals *totals);
bool tl_split_by_category(tl_diag *diag, const tl_profile *profile, tl_category_split *split);
void tl_sort_by_total(tl_totals *totals);

// For any other grouping of frames: one nameless row per group, in order. A frame in group TL_NONE is passed
// over, so its self time goes to the nearest caller that has a group.
bool tl_totals_by_frame(tl_arena *arena, const tl_profile *profile, const uint32_t *group_of_frame,
                        size_t group_count, tl_totals *totals);
