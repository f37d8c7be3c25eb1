// The first tracing session of a process leaves a few thousand objects behind, after its own heap walk.
#pragma once

#include "model/heap_results.h"

// Whether that happened between the two snapshots.
bool tl_is_tracer_step(const tl_heap_summary *before, const tl_heap_summary *after);
// A flag for each of the summary's paths: whether it leads to the kind of thing that is left behind.
// NULL when there is no memory.
bool *tl_tracer_paths(tl_arena *arena, const tl_heap_summary *summary);
