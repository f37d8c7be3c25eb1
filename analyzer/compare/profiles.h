// Compares two profiles of one metric. Each part of a profile is one recording.
#pragma once

#include "analyzer/compare/rows.h"

// Also warns of whatever makes the comparison unfair. The result does not point into the profiles.
bool tl_compare_profiles(tl_arena *arena, const tl_profile profiles[TL_SIDES], tl_compared by,
                         const tl_criteria *criteria, tl_comparison *comparison);
// How long the recordings last, judged at the criteria's error rate.
bool tl_compare_durations(tl_arena *scratch, const tl_profile profiles[TL_SIDES], const tl_criteria *criteria,
                          tl_change *change);
