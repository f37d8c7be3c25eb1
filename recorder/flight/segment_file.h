// One segment, as it is written. Each flush makes all that came before readable, should we be killed.
#pragma once

#include "base/output.h"

// NULL when there is no memory.
const char *tl_segment_path(tl_arena *arena, const char *folder, uint64_t number);
// The file appears at the first flush, so no reader meets one without a header. NULL on failure.
tl_output *tl_open_segment(tl_arena *arena, const char *folder, uint64_t number);
