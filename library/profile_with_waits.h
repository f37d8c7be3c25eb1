// Builds a profile of the kernel's samples, and sums up the waits beside it on another thread. Both are
// mostly the naming of addresses, and they share nothing but the symbol store.
#pragma once

#include "library/profiles.h"

// Whether the request is for both, and each is sure to be worked out in full.
bool tl_can_sum_waits_beside(const tl_trace_set *set, const tl_profile_request *request);
// As tl_profile_from_traces(), and sets the profile's `waiting`.
bool tl_profile_with_waits(tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                           const tl_profile_request *request, tl_profile *profile);
