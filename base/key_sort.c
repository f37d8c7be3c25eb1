#include "base/key_sort.h"

#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    FEW = 32
};

static void sort_few(tl_keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        tl_keyed item = items[i];
        size_t place = i;
        for (; place && items[place - 1].key > item.key; place--) items[place] = items[place - 1];
        items[place] = item;
    }
}

static void sort_by_digit(const tl_keyed *from, tl_keyed *to, size_t count, unsigned shift) {
    uint32_t places[DIGITS] = {0}, sum = 0;
    for (size_t i = 0; i < count; i++) places[(from[i].key >> shift) % DIGITS]++;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        sum += places[digit];
        places[digit] = sum - places[digit];
    }
    for (size_t i = 0; i < count; i++) to[places[(from[i].key >> shift) % DIGITS]++] = from[i];
}

bool tl_sort_by_key(tl_arena *scratch, tl_keyed *items, size_t count) {
    if (count <= FEW) return sort_few(items, count), true;
    uint64_t differing = 0; // The bits that need sorting by.
    for (size_t i = 1; i < count; i++) differing |= items[i].key ^ items[0].key;
    tl_keyed *spare = tl_block_resize(scratch, NULL, count, sizeof *spare), *from = items, *to = spare;
    if (!spare) return false;
    while (differing) {
        unsigned shift = (unsigned)__builtin_ctzll(differing);
        sort_by_digit(from, to, count, shift);
        differing &= ~((uint64_t)(DIGITS - 1) << shift);
        to = from;
        from = from == items ? spare : items;
    }
    if (from != items) memcpy(items, from, count * sizeof *items);
    tl_block_free(scratch, spare);
    return true;
}
