#include "base/key_sort.h"

#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
    FEW = 16,
    MANY = 512 // From here on, counting digits is quicker than merging.
};

static void sort_few(tl_keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        tl_keyed item = items[i];
        size_t place = i;
        for (; place && items[place - 1].key > item.key; place--) items[place] = items[place - 1];
        items[place] = item;
    }
}

static void merge(const tl_keyed *from, tl_keyed *to, size_t middle, size_t count) {
    size_t left = 0, right = middle;
    while (left < middle && right < count) {
        bool takes_right = from[right].key < from[left].key;
        *to++ = from[takes_right ? right : left];
        right += takes_right;
        left += !takes_right;
    }
    memcpy(to, from + (left < middle ? left : right), (middle - left + count - right) * sizeof *to);
}

static void sort_by_merging(tl_keyed *items, size_t count) {
    tl_keyed spare[MANY], *from = items, *to = spare;
    for (size_t first = 0; first < count; first += FEW) sort_few(items + first, TL_MIN(count - first, FEW));
    for (size_t run = FEW; run < count; run *= 2) {
        for (size_t first = 0; first < count; first += 2 * run)
            merge(from + first, to + first, TL_MIN(count - first, run), TL_MIN(count - first, 2 * run));
        to = from;
        from = from == items ? spare : items;
    }
    if (from != items) memcpy(items, from, count * sizeof *items);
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
    uint64_t differing = 0; // The bits that need sorting by.
    for (size_t i = 1; i < count; i++) differing |= items[i].key ^ items[0].key;
    if (!differing) return true;
    if (count <= MANY) {
        sort_by_merging(items, count);
        return true;
    }
    tl_keyed *spare = tl_block_to_fill(scratch, count, sizeof *spare), *from = items, *to = spare;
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

static bool put_in_order(tl_arena *scratch, char *items, size_t count, size_t size, const tl_keyed *order) {
    char *unsorted = tl_block_copy(scratch, items, count, size);
    for (size_t i = 0; unsorted && i < count; i++)
        memcpy(items + i * size, unsorted + order[i].index * size, size);
    tl_block_free(scratch, unsorted);
    return unsorted != NULL;
}

bool tl_sort_with_keys(tl_arena *scratch, void *items, size_t count, size_t size,
                       uint64_t (*key_of)(const void *item), int (*compare)(const void *, const void *)) {
    char *bytes = items;
    tl_keyed *order = tl_block_to_fill(scratch, count, sizeof *order);
    for (uint32_t i = 0; order && i < count; i++) order[i] = (tl_keyed){key_of(bytes + i * size), i};
    bool ok =
        order && tl_sort_by_key(scratch, order, count) && put_in_order(scratch, bytes, count, size, order);
    for (size_t first = 0, end = 0; ok && compare && first < count; first = end) {
        end = tl_end_of_key(order, count, first);
        tl_sort(bytes + first * size, end - first, size, compare);
    }
    tl_block_free(scratch, order);
    return ok;
}
