// A long-lived catalogue builds each metric's profile once. A query gets a view of it.
#pragma once

#include "library/profiles.h"

// As tl_profile_from_traces(), but the result points into the catalogue.
bool tl_view_profile(tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                     const tl_profile_request *request, tl_profile *view);
void tl_forget_profiles(tl_catalogue *catalogue);
