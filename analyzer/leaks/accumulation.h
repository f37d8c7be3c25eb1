#pragma once

#include "model/heap_results.h"

// Fills the report's accumulation points from a summary with holders, largest first.
bool tl_find_accumulations(tl_arena *arena, const tl_heap_summary *summary, tl_leak_report *report);
