// The inner loop of every table of self and total amounts. Threads each add up a span of the profile's time.
#pragma once

#include "model/totals.h"

// `totals` has an empty row for each group. A frame's group may be TL_NONE.
bool tl_add_up_frames(tl_diag *diag, const tl_profile *profile, const uint32_t *group_of_frame,
                      tl_totals *totals);
