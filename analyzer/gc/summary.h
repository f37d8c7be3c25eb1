// Totals and percentiles of a capture's collections.
#pragma once

#include "model/gc.h"

bool tl_summarize_gc(tl_arena *arena, const tl_gc_log *log, tl_gc_summary *summary);
