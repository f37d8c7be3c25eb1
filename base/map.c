#include "base/map.h"

#include <string.h>

bool tl_map_reserve(tl_arena *arena, tl_map *map, size_t extra) {
    tl_map grown = {.count = map->count, .capacity = TL_MAX(map->capacity, 64)};
    while (grown.capacity / 2 < map->count + extra) grown.capacity *= 2;
    if (grown.capacity == map->capacity) return true;
    grown.slots = tl_block_to_fill(arena, grown.capacity, sizeof *grown.slots);
    if (!grown.slots) return false;
    // A fresh page that is read before it is written faults twice, so calloc() would be slower.
    memset(grown.slots, 0, grown.capacity * sizeof *grown.slots);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used) *tl_map_probe(&grown, map->slots[i].key) = map->slots[i];
    tl_block_free(arena, map->slots);
    *map = grown;
    return true;
}

uint32_t *tl_map_at(tl_arena *arena, tl_map *map, uint64_t key) {
    if (map->count * 2 >= map->capacity && !tl_map_reserve(arena, map, 1)) return NULL;
    tl_map_slot *slot = tl_map_probe(map, key);
    if (!slot->used) {
        *slot = (tl_map_slot){.key = key, .value = TL_NONE, .used = true};
        map->count++;
    }
    return &slot->value;
}

bool tl_map_put(tl_arena *arena, tl_map *map, uint64_t key, uint32_t value) {
    uint32_t *place = tl_map_at(arena, map, key);
    if (place) *place = value;
    return place;
}

void tl_map_release(tl_arena *arena, tl_map *map) {
    tl_block_free(arena, map->slots);
    *map = (tl_map){0};
}
