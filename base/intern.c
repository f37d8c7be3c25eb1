#include "base/intern.h"

#include "base/hash.h"

#include <string.h>

enum {
    FIRST_CHUNK = 4 << 10,
    LARGEST_CHUNK = 8 << 20
};

// Looks the bytes up by their hash. After a collision it tries hash + 1, and so on. If they are not found,
// `key` is left as the free key to insert them under.
static uint32_t find(const tl_intern_table *table, const void *bytes, size_t size, uint64_t *key) {
    for (*key = XXH3_64bits(bytes, size);; ++*key) {
        uint32_t id = tl_map_get(&table->by_hash, *key);
        if (id == TL_NONE) return id;
        const tl_interned *entry = &table->entries.items[id];
        if (entry->size == size && (!size || memcmp(entry->bytes, bytes, size) == 0)) return id;
    }
}

static const char *store(tl_arena *arena, tl_intern_table *table, const void *bytes, size_t size) {
    size_t padded = (size + sizeof(uint32_t)) & ~(sizeof(uint32_t) - 1);
    if (table->spare_size < padded) {
        table->chunk_size = TL_MIN(TL_MAX(table->chunk_size * 2, FIRST_CHUNK), LARGEST_CHUNK);
        size_t chunk_size = TL_MAX(table->chunk_size, padded);
        char *chunk = tl_block_resize(arena, NULL, chunk_size, 1);
        if (!chunk) return NULL;
        table->spare = chunk;
        table->spare_size = chunk_size;
    }
    char *copy = table->spare;
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    table->spare += padded;
    table->spare_size -= padded;
    return copy;
}

uint32_t tl_intern(tl_arena *arena, tl_intern_table *table, const void *bytes, size_t size) {
    uint64_t key = 0;
    uint32_t id = find(table, bytes, size, &key);
    if (id != TL_NONE) return id;
    id = (uint32_t)table->entries.count;
    tl_interned entry = {store(arena, table, bytes, size), (uint32_t)size};
    // Reserve first, so that a failure adds no entry: callers keep arrays with one item for each id.
    if (!entry.bytes || !TL_RESERVE(arena, &table->entries, 1) ||
        !tl_map_put(arena, &table->by_hash, key, id))
        return TL_NONE;
    table->entries.items[table->entries.count++] = entry;
    return id;
}

uint32_t tl_intern_string(tl_arena *arena, tl_intern_table *table, const char *text) {
    return tl_intern(arena, table, text, strlen(text));
}

uint32_t tl_intern_find(const tl_intern_table *table, const void *bytes, size_t size) {
    uint64_t key = 0;
    return find(table, bytes, size, &key);
}

bool tl_intern_unshare(tl_arena *arena, tl_intern_table *table) {
    tl_map *map = &table->by_hash;
    table->spare_size = table->chunk_size = 0;
    map->slots = tl_block_copy(arena, map->slots, map->capacity, sizeof *map->slots);
    return map->slots && TL_UNSHARE(arena, &table->entries);
}
