// How the program of a recording ended.
#pragma once

#include "library/traces.h"
#include "model/ending.h"

// `cpu` is the set's CPU profile. The texts are in `arena`.
bool tl_find_ending(const tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                    const tl_profile *cpu, tl_ending *ending);
// Whether an exception may have ended it, so that its trace's throws are worth following.
bool tl_may_have_thrown_last(const tl_recording_notes *notes);
