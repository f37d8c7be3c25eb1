// Finds items by their hashes, at 8 bytes a slot. The items and their comparison are the caller's:
//
//     tl_hash_slot *slot = tl_first_slot(index, hash);
//     while (slot->item_plus_one && !is_wanted(slot)) slot = tl_next_slot(index, slot);
//
// A zeroed index is empty, and has no slots until room is reserved.
#pragma once

#include "base/array.h"

typedef struct {
    uint32_t hash;
    uint32_t item_plus_one; // 0 in a free slot.
} tl_hash_slot;

typedef struct {
    tl_hash_slot *slots;
    size_t capacity;
} tl_hash_index;

bool tl_hash_index_grow(tl_arena *arena, tl_hash_index *index, size_t items);
// Lets a copy of an index grow without changing the original.
bool tl_hash_index_unshare(tl_arena *arena, tl_hash_index *index);
void tl_hash_index_release(tl_arena *arena, tl_hash_index *index);

// Makes room for so many items in all. The slots may move.
static inline bool tl_hash_index_reserve(tl_arena *arena, tl_hash_index *index, size_t items) {
    return items < index->capacity - index->capacity / 4 || tl_hash_index_grow(arena, index, items);
}

static inline tl_hash_slot *tl_first_slot(const tl_hash_index *index, uint32_t hash) {
    return &index->slots[hash & (index->capacity - 1)];
}

static inline tl_hash_slot *tl_next_slot(const tl_hash_index *index, tl_hash_slot *slot) {
    return slot + 1 == index->slots + index->capacity ? index->slots : slot + 1;
}
