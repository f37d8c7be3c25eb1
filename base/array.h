// Growable arrays in an arena. A zeroed array is empty. The macros evaluate `array` more than once.
#pragma once

#include "base/arena.h"

// "No index", for the 32-bit indices used throughout. No array grows to this many items.
#define TL_NONE UINT32_MAX

#define TL_COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))
#define TL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define TL_MAX(a, b) ((a) > (b) ? (a) : (b))
#define TL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define TL_ARRAY(type)                                                                                       \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

typedef TL_ARRAY(uint8_t) tl_byte_array;
typedef TL_ARRAY(uint32_t) tl_u32_array;
typedef TL_ARRAY(uint64_t) tl_u64_array;
typedef TL_ARRAY(int64_t) tl_i64_array;
typedef TL_ARRAY(const char *) tl_string_array;

// Makes room for `extra` more items; false when there is no memory.
#define TL_RESERVE(arena, array, extra)                                                                      \
    ((array)->capacity - (array)->count >= (extra) ||                                                        \
     tl_array_grow(arena, &(array)->items, &(array)->capacity, (array)->count, extra,                        \
                   sizeof *(array)->items))
// Appends one item; false when there is no memory.
#define TL_PUSH(arena, array, ...)                                                                           \
    (TL_RESERVE(arena, array, 1) && ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count, true))
#define TL_LAST(array) ((array)->items[(array)->count - 1])
// TL_EACH(const tl_part, part, &profile->parts) { ... part->name ... }
#define TL_EACH(type, item, array)                                                                           \
    for (type *item = (array)->items; item && item != (array)->items + (array)->count; item++) // NOLINT
#define TL_SORT(array, compare) tl_sort((array)->items, (array)->count, sizeof *(array)->items, compare)
// Gives the memory back before the arena goes.
#define TL_RELEASE(arena, array)                                                                             \
    (tl_block_free(arena, (array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

// Gives an array that shares its items with another a copy of its own. False when there is no memory.
#define TL_UNSHARE(arena, array)                                                                             \
    ((array)->capacity = (array)->count,                                                                     \
     ((array)->items = tl_block_copy(arena, (array)->items, (array)->count, sizeof *(array)->items)) !=      \
         NULL)

void *tl_block_copy(tl_arena *arena, const void *items, size_t count, size_t size);
bool tl_array_grow(tl_arena *arena, void *items_field, size_t *capacity, size_t count, size_t extra,
                   size_t size);
// qsort that accepts an empty array. It is not stable: break every tie, so that output is repeatable.
void tl_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
int tl_compare_i64(const void *a, const void *b);
int tl_compare_u64(const void *a, const void *b);
// How many of the sorted `values` are at most `value`.
size_t tl_count_up_to(const int64_t *values, size_t count, int64_t value);
// A block of `count` times TL_NONE.
uint32_t *tl_new_indices(tl_arena *arena, size_t count);
