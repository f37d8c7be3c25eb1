// Sorts by a 64-bit key, several times as fast as qsort.
#pragma once

#include "base/array.h"

typedef struct {
    uint64_t key;
    uint32_t index;
} tl_keyed;

// Items with equal keys keep their order. False when there is no memory.
bool tl_sort_by_key(tl_arena *scratch, tl_keyed *items, size_t count);

// As tl_sort(), for many items whose order is mostly decided by a key. `compare` breaks the ties, and may be
// NULL if there are none.
bool tl_sort_with_keys(tl_arena *scratch, void *items, size_t count, size_t size,
                       uint64_t (*key_of)(const void *item), int (*compare)(const void *, const void *));

// Where the run of items with the key of the one at `first` ends.
static inline size_t tl_end_of_key(const tl_keyed *items, size_t count, size_t first) {
    size_t end = first + 1;
    while (end < count && items[end].key == items[first].key) end++;
    return end;
}
