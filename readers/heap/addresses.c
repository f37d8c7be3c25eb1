#include "readers/heap/addresses.h"

bool tl_index_addresses(tl_arena *arena, const uint64_t *addresses, uint32_t count, uint32_t pointer_size,
                        tl_address_index *index) {
    *index = (tl_address_index){.alignment_bits = tl_alignment_bits(pointer_size)};
    // Block numbers have 32 bits, which reach a terabyte to either side of a typical object.
    if (count) index->first_block = tl_address_block_number(index, addresses[count / 2]) - INT32_MAX;
    uint64_t blocks = 1;
    for (uint32_t i = 1; i < count; i++)
        blocks +=
            tl_address_block_number(index, addresses[i]) != tl_address_block_number(index, addresses[i - 1]);
    index->capacity = TL_MIN(blocks + blocks * 3 / 4 + 1, UINT32_MAX);
    if (!(index->blocks = TL_BLOCK(arena, tl_address_block, index->capacity))) return false;

    tl_address_block *entry = NULL; // That of the object before, unless it strayed.
    for (uint32_t i = 0; i < count; i++) {
        uint64_t block = tl_address_block_number(index, addresses[i]),
                 bit = tl_address_bit(index, addresses[i]);
        if (entry && entry->block == block && bit > entry->starts) {
            entry->starts |= bit;
            continue;
        }
        if (count - i > 64)
            __builtin_prefetch(tl_address_home(index, tl_address_block_number(index, addresses[i + 64])));
        entry = bit && block <= UINT32_MAX ? tl_address_probe(index, block) : NULL;
        if (entry && !entry->starts) {
            *entry = (tl_address_block){bit, (uint32_t)block, i};
            continue;
        }
        entry = NULL;
        if (!tl_map_put(arena, &index->strays, addresses[i], i)) return false;
    }
    return true;
}
