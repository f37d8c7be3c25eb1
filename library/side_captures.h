// The captures that `record --requests` makes beside its trace: of the requests, and of the pool's queue.
#pragma once

#include "library/catalogue_state.h"

// Moves what they hold into their trace. `linked` are the copies of the entries' traces.
bool tl_join_side_captures(tl_arena *arena, const tl_entry_array *entries, const tl_trace_array *linked);
