// Which types keep growing, and under which root.
#pragma once

#include "model/heap_results.h"

// The summaries need TL_SUMMARY_PATHS and TL_SUMMARY_OWNERSHIP. A step of under `min_growth` bytes is flat.
bool tl_find_leaks(tl_arena *arena, const tl_heap_history *history, int64_t min_growth,
                   tl_leak_report *report);
