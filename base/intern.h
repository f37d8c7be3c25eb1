// Gives equal byte strings (names, tuples, stacks) the same number, counting from 0. A zeroed table is empty.
#pragma once

#include "base/hash_index.h"
#include "base/map.h"

typedef struct {
    const char *bytes; // Never moves; aligned for 32-bit values and followed by a terminator.
    uint32_t size;
} tl_interned;

typedef struct {
    TL_ARRAY(tl_interned) entries;
    tl_hash_index by_hash;
    char *spare;
    size_t spare_size, chunk_size;
} tl_intern_table;

// TL_NONE when there is no memory. The bytes are new when the result equals the count before the call.
uint32_t tl_intern(tl_arena *arena, tl_intern_table *table, const void *bytes, size_t size);
uint32_t tl_intern_string(tl_arena *arena, tl_intern_table *table, const char *text);
// For a caller that hashes ahead, and so can fetch the table's memory before it is needed.
uint32_t tl_intern_hash(const void *bytes, size_t size);
uint32_t tl_intern_hashed(tl_arena *arena, tl_intern_table *table, const void *bytes, size_t size,
                          uint32_t hash);
// Lets a copy of a table grow without changing the original, whose bytes it still points to.
bool tl_intern_unshare(tl_arena *arena, tl_intern_table *table);
// TL_NONE when the bytes were never interned.
uint32_t tl_intern_find(const tl_intern_table *table, const void *bytes, size_t size);

static inline const char *tl_interned_string(const tl_intern_table *table, uint32_t id) {
    return table->entries.items[id].bytes;
}
