// Finds the object at an address. Objects lie close together and come in address order, so a small hash table
// of bitmaps does, at one cache miss a look-up. What does not fit that pattern goes to an ordinary map.
#pragma once

#include "base/bits.h"
#include "base/cursor.h"
#include "base/map.h"

typedef struct {
    uint64_t starts; // A bit for each aligned address of the block at which an object starts.
    uint32_t block, first_object;
} tl_address_block;

typedef struct {
    tl_address_block *blocks;
    uint64_t capacity, first_block;
    unsigned alignment_bits;
    tl_map strays;
} tl_address_index;

enum {
    TL_ADDRESS_BLOCK_BITS = 6
};

static inline unsigned tl_alignment_bits(uint32_t pointer_size) {
    return pointer_size == 4 ? 2 : 3;
}

static inline uint64_t tl_load_pointer(const uint8_t *bytes, uint32_t pointer_size) {
    return pointer_size == 4 ? tl_load_u32(bytes) : tl_load_u64(bytes);
}

bool tl_index_addresses(tl_arena *arena, const uint64_t *addresses, uint32_t count, uint32_t pointer_size,
                        tl_address_index *index);

static inline uint64_t tl_address_block_number(const tl_address_index *index, uint64_t address) {
    return (address >> index->alignment_bits >> TL_ADDRESS_BLOCK_BITS) - index->first_block;
}

static inline tl_address_block *tl_address_home(const tl_address_index *index, uint64_t block) {
    return &index->blocks[(block * 0x9e3779b97f4a7c15U >> 32) * index->capacity >> 32];
}

// The block's entry, or the empty one where it belongs.
static inline tl_address_block *tl_address_probe(const tl_address_index *index, uint64_t block) {
    tl_address_block *entry = tl_address_home(index, block);
    while (entry->starts && entry->block != block)
        if (++entry == index->blocks + index->capacity) entry = index->blocks;
    return entry;
}

static inline uint64_t tl_address_bit(const tl_address_index *index, uint64_t address) {
    bool aligned = !(address & ((1U << index->alignment_bits) - 1));
    return (uint64_t)aligned << (address >> index->alignment_bits & 63);
}

// TL_NONE when no object starts there.
static inline uint32_t tl_object_at(const tl_address_index *index, uint64_t address) {
    const tl_address_block *entry = tl_address_probe(index, tl_address_block_number(index, address));
    uint64_t bit = tl_address_bit(index, address);
    if (entry->starts & bit) return entry->first_object + tl_count_bits(entry->starts & (bit - 1));
    return tl_map_get(&index->strays, address);
}
