#include "base/map.h"

static bool grow(tl_arena *arena, tl_map *map) {
    tl_map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 64};
    grown.slots = TL_BLOCK(arena, tl_map_slot, grown.capacity);
    if (!grown.slots) return false;
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].used) *tl_map_probe(&grown, map->slots[i].key) = map->slots[i];
    tl_block_free(arena, map->slots);
    *map = grown;
    return true;
}

uint32_t *tl_map_at(tl_arena *arena, tl_map *map, uint64_t key) {
    if (map->count * 2 >= map->capacity && !grow(arena, map)) return NULL;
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
