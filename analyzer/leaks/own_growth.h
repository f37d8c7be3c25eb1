// How much of a type's growth the user's code, and not a library, may be keeping.
#pragma once

#include "analyzer/leaks/growth.h"

// Beside the last summary's types: the bytes per step by which the user's share of each keeps growing. It
// needs two whole snapshots. NULL on failure.
int64_t *tl_measure_own_gains(tl_arena *arena, const tl_growth *growth);
