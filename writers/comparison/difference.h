// A comparison as a differential profile, for pprof and flame graph tools.
#pragma once

#include "model/comparison.h"
#include "writers/profile/export.h"

// Weights are those of an average base recording; the new side is scaled as the comparison normalised it.
// The comparison must have its `merged` profile.
bool tl_export_difference(tl_arena *arena, const tl_comparison *comparison, tl_export *export);
