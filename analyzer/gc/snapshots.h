// Tells the collections that heap snapshots caused from the program's own.
#pragma once

#include "model/trace.h"

// Whether the trace is only the session that took a snapshot. It says nothing about how the program
// allocates.
static inline bool tl_is_bare_snapshot(const tl_trace *trace) {
    return trace->has_heap_walk && !trace->samples;
}

// A flag for each of the trace's collections. NULL when there is no memory.
bool *tl_snapshot_collections(tl_arena *arena, const tl_trace *trace);
