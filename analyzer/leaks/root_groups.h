// Sorts suspects into groups by the root object that holds them, and measures what each of those gained.
#pragma once

#include "analyzer/leaks/blame.h"

// `types` has the index in the last summary of each of the report's suspects, which are already sorted.
bool tl_group_suspects(tl_arena *arena, const tl_growth *growth, const tl_blame *blame, const uint32_t *types,
                       tl_leak_report *report);
