// How busy the traces were, and where they waited.
#pragma once

#include "library/traces.h"
#include "model/waiting.h"

// `cpu` is the set's profile of CPU time, without a filter.
bool tl_waiting_of(tl_arena *arena, const tl_trace_set *set, const tl_profile *cpu, tl_waiting *waiting);
// The same for the heading of any profile of the set, where that is cheap and of use. NULL otherwise, and on
// failure.
const tl_waiting *tl_waiting_beside(tl_arena *arena, const tl_trace_set *set, const tl_profile *profile);
// For waits that were summed up before the CPU time was known.
void tl_add_running_time(const tl_trace_set *set, const tl_profile *cpu, tl_waiting *waiting);
