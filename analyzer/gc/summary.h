// Totals and percentiles of a capture's collections.
#pragma once

#include "model/gc.h"

bool tl_summarize_gc(tl_arena *arena, const tl_gc_log *log, tl_gc_summary *summary);
// Divides the log's duration into `count` equal periods.
void tl_divide_gc_log(const tl_gc_log *log, tl_gc_period *periods, size_t count);
// By collection: whether it is among the `count` that paused longest. NULL when there is no memory.
bool *tl_longest_paused(tl_arena *arena, const tl_gc_log *log, size_t count);
