// A hash map from 64-bit keys to indices. A zeroed map is empty.
#pragma once

#include "base/array.h"

typedef struct {
    uint64_t key;
    uint32_t value;
    bool used;
} tl_map_slot;

typedef struct {
    tl_map_slot *slots;
    size_t count, capacity;
} tl_map;

static inline uint64_t tl_pair(uint32_t high, uint32_t low) {
    return (uint64_t)high << 32 | low;
}

// The slot that a key is tried in first.
static inline size_t tl_map_home(const tl_map *map, uint64_t key) {
    return (size_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15U >> 32) & (map->capacity - 1);
}

static inline tl_map_slot *tl_map_probe(const tl_map *map, uint64_t key) {
    size_t mask = map->capacity - 1, at = tl_map_home(map, key);
    while (map->slots[at].used && map->slots[at].key != key) at = (at + 1) & mask;
    return &map->slots[at];
}

// A loop over a large table asks for the slot that it will need this many steps later.
enum {
    TL_SLOTS_AHEAD = 8
};

static inline void tl_map_prefetch(const tl_map *map, uint64_t key) {
    if (map->slots) __builtin_prefetch(&map->slots[tl_map_home(map, key)]);
}

// TL_NONE when the key is missing.
static inline uint32_t tl_map_get(const tl_map *map, uint64_t key) {
    if (!map->count) return TL_NONE;
    const tl_map_slot *slot = tl_map_probe(map, key);
    return slot->used ? slot->value : TL_NONE;
}

// Makes room for this many more keys, which saves growing step by step.
bool tl_map_reserve(tl_arena *arena, tl_map *map, size_t extra);
// Where the key's value is kept, valid until the next insertion. A new key's value is TL_NONE.
uint32_t *tl_map_at(tl_arena *arena, tl_map *map, uint64_t key);
bool tl_map_put(tl_arena *arena, tl_map *map, uint64_t key, uint32_t value);
void tl_map_release(tl_arena *arena, tl_map *map);
