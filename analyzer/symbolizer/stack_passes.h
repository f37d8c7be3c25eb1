// The clean-up of a stack whose addresses have become frames. A pass is a function and a row of the table in
// stack_passes.c.
#pragma once

#include "analyzer/symbolizer/stack_resolver.h"

// Rewrites the resolver's `frames`, and may leave none.
bool tl_run_stack_passes(tl_stack_resolver *resolver);
// For a pass that has written the new stack to the resolver's `spare`.
void tl_take_spare_frames(tl_stack_resolver *resolver);
// Appends the frames from `first` up to `end` to `spare`.
bool tl_keep_frames(tl_stack_resolver *resolver, size_t first, size_t end);
