// Sets of small numbers, at a bit each.
#pragma once

#include "base/arena.h"

// Multiplying a byte by this repeats it in a whole word.
#define TL_EACH_BYTE UINT64_C(0x0101010101010101)

// Compilers call a library for the builtin, unless told that the processor has the instruction.
static inline uint32_t tl_count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555U;
    bits = (bits & 0x3333333333333333U) + (bits >> 2 & 0x3333333333333333U);
    return (uint32_t)(((bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0fU) * TL_EACH_BYTE >> 56);
}

// `bits` is not 0.
static inline uint32_t tl_lowest_bit(uint64_t bits) {
    return (uint32_t)__builtin_ctzll(bits);
}

// The words of a set that may hold the numbers up to and including `most`.
static inline size_t tl_bit_words(uint32_t most) {
    return (size_t)most / 64 + 1;
}

static inline uint64_t *tl_new_bits(tl_arena *arena, uint32_t most) {
    return TL_BLOCK(arena, uint64_t, tl_bit_words(most));
}

static inline bool tl_has_bit(const uint64_t *bits, uint32_t number) {
    return bits[number / 64] >> number % 64 & 1;
}

static inline void tl_set_bit(uint64_t *bits, uint32_t number) {
    bits[number / 64] |= UINT64_C(1) << number % 64;
}

static inline void tl_clear_bit(uint64_t *bits, uint32_t number) {
    bits[number / 64] &= ~(UINT64_C(1) << number % 64);
}

// A set that also numbers its members from 0, so that arrays need an entry only for each member.
typedef struct {
    uint64_t *bits;
    uint32_t *before; // For each word, the members in the earlier ones.
    uint32_t count;
} tl_ranked_set;

// Call it once the bits are final. False when there is no memory.
bool tl_rank_bits(tl_arena *arena, tl_ranked_set *set, uint32_t most);

// How many members are lower than the number, which need not be one.
static inline uint32_t tl_rank(const tl_ranked_set *set, uint32_t number) {
    return set->before[number / 64] +
           tl_count_bits(set->bits[number / 64] & ((UINT64_C(1) << number % 64) - 1));
}
