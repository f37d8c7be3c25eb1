// The collections of several captures, as one log.
#pragma once

#include "model/trace.h"

// The traces that recorded the GC follow each other in time, as the parts of a profile do.
bool tl_merge_gc_logs(tl_arena *arena, const tl_trace_array *traces, tl_gc_log *merged);
