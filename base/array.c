#include "base/array.h"

#include <stdlib.h>
#include <string.h>

bool tl_array_grow(tl_arena *arena, void *items_field, size_t *capacity, size_t count, size_t extra,
                   size_t size) {
    const size_t most = TL_NONE - 1;
    if (extra > most - count)
        return tl_fail(arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                       "the input has over 4 billion items of one kind. Record a shorter capture.");
    size_t doubled = *capacity > most / 2 ? most : TL_MAX(*capacity * 2, 8);
    size_t wanted = TL_MAX(count + extra, doubled);
    void *items;
    memcpy(&items, items_field, sizeof items);
    items = tl_block_resize(arena, items, wanted, size);
    if (!items) return false;
    memcpy(items_field, &items, sizeof items);
    *capacity = wanted;
    return true;
}

void tl_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
    // Much of what is sorted is in order already.
    size_t ordered = 1;
    for (const char *at = items; ordered < count && compare(at, at + size) <= 0; at += size) ordered++;
    if (ordered < count) qsort(items, count, size, compare);
}

int tl_compare_i64(const void *a, const void *b) {
    return TL_COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

int tl_compare_u64(const void *a, const void *b) {
    return TL_COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

size_t tl_count_up_to(const int64_t *values, size_t count, int64_t value) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (values[middle] <= value)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

uint32_t *tl_new_indices(tl_arena *arena, size_t count) {
    uint32_t *indices = tl_block_to_fill(arena, count, sizeof *indices);
    if (indices) memset(indices, 0xff, count * sizeof *indices);
    return indices;
}

void *tl_block_copy(tl_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = tl_block_to_fill(arena, count, size);
    if (copy && count) memcpy(copy, items, count * size);
    return copy;
}
