#include "base/intern.h"

#include "base/hash.h"

#include <string.h>

enum {
    FIRST_CHUNK = 4 << 10,
    LARGEST_CHUNK = 2 << 20
};

uint32_t tl_intern_hash(const void *bytes, size_t size) {
    return (uint32_t)XXH3_64bits(bytes, size);
}

// The bytes' slot, or the free one where they belong.
static tl_hash_slot *find(const tl_intern_table *table, const void *bytes, size_t size, uint32_t hash) {
    tl_hash_slot *slot = tl_first_slot(&table->by_hash, hash);
    for (; slot->item_plus_one; slot = tl_next_slot(&table->by_hash, slot)) {
        if (slot->hash != hash) continue;
        const tl_interned *entry = &table->entries.items[slot->item_plus_one - 1];
        if (entry->size == size && (!size || memcmp(entry->bytes, bytes, size) == 0)) break;
    }
    return slot;
}

static const char *store(tl_arena *arena, tl_intern_table *table, const void *bytes, size_t size) {
    size_t padded = (size + sizeof(uint32_t)) & ~(sizeof(uint32_t) - 1);
    if (table->spare_size < padded) {
        table->chunk_size = TL_MIN(TL_MAX(table->chunk_size * 2, FIRST_CHUNK), LARGEST_CHUNK);
        size_t chunk_size = TL_MAX(table->chunk_size, padded);
        char *chunk = tl_chunk_new(arena, chunk_size);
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

uint32_t tl_intern_hashed(tl_arena *arena, tl_intern_table *table, const void *bytes, size_t size,
                          uint32_t hash) {
    if (!tl_hash_index_reserve(arena, &table->by_hash, table->entries.count + 1)) return TL_NONE;
    tl_hash_slot *slot = find(table, bytes, size, hash);
    if (slot->item_plus_one) return slot->item_plus_one - 1;
    tl_interned entry = {store(arena, table, bytes, size), (uint32_t)size};
    if (!entry.bytes || !TL_PUSH(arena, &table->entries, entry)) return TL_NONE;
    *slot = (tl_hash_slot){hash, (uint32_t)table->entries.count};
    return slot->item_plus_one - 1;
}

uint32_t tl_intern(tl_arena *arena, tl_intern_table *table, const void *bytes, size_t size) {
    return tl_intern_hashed(arena, table, bytes, size, tl_intern_hash(bytes, size));
}

uint32_t tl_intern_string(tl_arena *arena, tl_intern_table *table, const char *text) {
    return tl_intern(arena, table, text, strlen(text));
}

uint32_t tl_intern_find(const tl_intern_table *table, const void *bytes, size_t size) {
    if (!table->entries.count) return TL_NONE;
    return find(table, bytes, size, tl_intern_hash(bytes, size))->item_plus_one - 1;
}

bool tl_intern_unshare(tl_arena *arena, tl_intern_table *table) {
    table->spare_size = table->chunk_size = 0;
    return tl_hash_index_unshare(arena, &table->by_hash) && TL_UNSHARE(arena, &table->entries);
}
