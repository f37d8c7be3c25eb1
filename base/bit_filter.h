// A set of 64-bit numbers in a fixed size, which may seem to hold numbers that were never added. Numbers
// that are close together do not disturb each other.
#pragma once

#include "base/bits.h"

enum {
    TL_FILTER_BITS = 1 << 20
};

typedef struct {
    uint64_t *bits;
} tl_bit_filter;

// An empty one. Free its `bits` as a block.
static inline bool tl_new_bit_filter(tl_arena *arena, tl_bit_filter *filter) {
    return (filter->bits = tl_new_bits(arena, TL_FILTER_BITS - 1)) != NULL;
}

static inline void tl_add_to_filter(tl_bit_filter filter, uint64_t number) {
    tl_set_bit(filter.bits, (uint32_t)(number % TL_FILTER_BITS));
}

static inline bool tl_filter_may_hold(tl_bit_filter filter, uint64_t number) {
    return tl_has_bit(filter.bits, (uint32_t)(number % TL_FILTER_BITS));
}
