// Addition that stops at the limit instead of overflowing, for amounts that come from a capture.
#pragma once

#include <stdint.h>

static inline int64_t tl_add_saturating(int64_t a, int64_t b) {
    if (b < 0) return a < INT64_MIN - b ? INT64_MIN : a + b;
    return a > INT64_MAX - b ? INT64_MAX : a + b;
}
