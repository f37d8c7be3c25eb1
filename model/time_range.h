// The bounds of a stretch of a recording. One that is negative counts from the recording's end.
#pragma once

#include "base/array.h"

static inline int64_t tl_from_start(int64_t bound, int64_t duration) {
    return bound < 0 ? TL_MAX(duration + bound, 0) : bound;
}

// False if the stretch is empty in any recording.
static inline bool tl_is_time_range(int64_t from, int64_t to) {
    return (from < 0) == (to < 0) ? from < to : to != 0;
}
