// Sums up how busy traces were and where they waited.
#pragma once

#include "model/totals.h"
#include "model/trace.h"
#include "model/waiting.h"

// `waiting` comes with only its `duration` and `running`. Of several pools, it gets the one that was
// exhausted longest. Strings are in `arena`.
bool tl_sum_up_waiting(tl_arena *arena, const tl_trace_array *traces, tl_symbol_finder symbols,
                       tl_waiting *waiting);
bool tl_is_mostly_waiting(const tl_waiting *waiting);
