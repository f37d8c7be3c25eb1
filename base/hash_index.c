#include "base/hash_index.h"

#include <string.h>

bool tl_hash_index_grow(tl_arena *arena, tl_hash_index *index, size_t items) {
    tl_hash_index grown = {.capacity = TL_MAX(index->capacity, 64)};
    while (items >= grown.capacity - grown.capacity / 4) grown.capacity *= 2;
    if (!(grown.slots = tl_block_to_fill(arena, grown.capacity, sizeof *grown.slots))) return false;
    // A fresh page that is read before it is written faults twice, so calloc() would be slower.
    memset(grown.slots, 0, grown.capacity * sizeof *grown.slots);
    for (size_t i = 0; i < index->capacity; i++) {
        if (!index->slots[i].item_plus_one) continue;
        tl_hash_slot *slot = tl_first_slot(&grown, index->slots[i].hash);
        while (slot->item_plus_one) slot = tl_next_slot(&grown, slot);
        *slot = index->slots[i];
    }
    tl_block_free(arena, index->slots);
    *index = grown;
    return true;
}

bool tl_hash_index_unshare(tl_arena *arena, tl_hash_index *index) {
    return (index->slots = tl_block_copy(arena, index->slots, index->capacity, sizeof *index->slots)) != NULL;
}

void tl_hash_index_release(tl_arena *arena, tl_hash_index *index) {
    tl_block_free(arena, index->slots);
    *index = (tl_hash_index){0};
}
