// Who calls whom, for the user's own functions.
#pragma once

#include "model/calls.h"
#include "model/profile.h"

// The calls from and to functions with lines of the user's, the heaviest first.
bool tl_total_own_calls(tl_arena *arena, const tl_profile *profile, tl_call_totals *calls);
