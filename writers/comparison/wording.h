// A comparison's verdict in English. A failure sticks in the arena's diag.
#pragma once

#include "model/comparison.h"

// The reason for the verdict, in a sentence or two.
const char *tl_comparison_summary(tl_arena *arena, const tl_comparison *comparison);
// What would settle an inconclusive verdict; NULL for any other.
const char *tl_comparison_advice(tl_arena *arena, const tl_comparison *comparison);
// Follows the totals, and says how they differ from those recorded; NULL if they do not.
const char *tl_speed_adjustment(tl_arena *arena, const tl_comparison *comparison);

// "Wall time", "JIT"
const char *tl_total_title(const tl_further_total *total);
// As scripts see it: "wall", "jit".
const char *tl_total_name(const tl_further_total *total);
// "function", "call" or "module"
const char *tl_part_kind_name(tl_part_kind kind);
