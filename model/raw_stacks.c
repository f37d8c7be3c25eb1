#include "model/raw_stacks.h"

#include "base/hash.h"

// Stacks are compared by a 96-bit hash only. Comparing their frames would cost a cache miss for each stack,
// and the chance of a collision among a billion stacks is 1 in 100 billion.
static tl_raw_stack_slot *probe(tl_raw_stack_slot *slots, size_t count, uint64_t low, uint32_t high) {
    size_t at = low & (count - 1);
    while (slots[at].stack_plus_one && (slots[at].hash_low != low || slots[at].hash_high != high))
        at = (at + 1) & (count - 1);
    return &slots[at];
}

static bool grow_slots(tl_raw_stacks *stacks) {
    size_t count = stacks->slot_count ? stacks->slot_count * 2 : 1024;
    tl_raw_stack_slot *slots = TL_BLOCK(stacks->arena, tl_raw_stack_slot, count);
    if (!slots) return false;
    for (size_t i = 0; i < stacks->slot_count; i++) {
        tl_raw_stack_slot slot = stacks->slots[i];
        if (slot.stack_plus_one) *probe(slots, count, slot.hash_low, slot.hash_high) = slot;
    }
    tl_block_free(stacks->arena, stacks->slots);
    stacks->slots = slots;
    stacks->slot_count = count;
    return true;
}

static uint32_t add_address(tl_raw_stacks *stacks, uint64_t address) {
    uint32_t number = (uint32_t)stacks->addresses.count;
    bool ok = TL_PUSH(stacks->arena, &stacks->addresses, address) &&
              tl_map_put(stacks->arena, &stacks->address_numbers, address, number);
    return ok ? number : TL_NONE;
}

static bool append(tl_raw_stacks *stacks, tl_bytes bytes, uint32_t pointer_size) {
    size_t depth = bytes.size / pointer_size;
    if (!TL_RESERVE(stacks->arena, &stacks->frames, depth + 1)) return false;
    uint32_t *frames = stacks->frames.items + stacks->frames.count;
    for (size_t i = 0; i < depth; i++) {
        uint64_t address =
            pointer_size == 8 ? tl_load_u64(bytes.data + 8 * i) : tl_load_u32(bytes.data + 4 * i);
        uint32_t number = tl_map_get(&stacks->address_numbers, address);
        if (TL_UNLIKELY(number == TL_NONE) && (number = add_address(stacks, address)) == TL_NONE)
            return false;
        frames[i] = number;
    }
    stacks->frames.count += depth;
    stacks->deepest = TL_MAX(stacks->deepest, (uint32_t)depth);
    return TL_PUSH(stacks->arena, &stacks->ends, (uint32_t)stacks->frames.count);
}

uint32_t tl_raw_stacks_add(tl_raw_stacks *stacks, tl_bytes bytes, uint32_t pointer_size) {
    if (stacks->most_frames && stacks->ends.count >= stacks->whole_stacks)
        bytes.size = TL_MIN(bytes.size, (size_t)stacks->most_frames * pointer_size);
    if (stacks->ends.count * 2 >= stacks->slot_count && !grow_slots(stacks)) return TL_NONE;
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    tl_raw_stack_slot *slot = probe(stacks->slots, stacks->slot_count, hash.low64, (uint32_t)hash.high64);
    if (!slot->stack_plus_one) {
        if (!append(stacks, bytes, pointer_size)) return TL_NONE;
        *slot = (tl_raw_stack_slot){hash.low64, (uint32_t)hash.high64, (uint32_t)stacks->ends.count};
    }
    return slot->stack_plus_one - 1;
}

void tl_raw_stacks_seal(tl_raw_stacks *stacks) {
    tl_map_release(stacks->arena, &stacks->address_numbers);
    tl_block_free(stacks->arena, stacks->slots);
    stacks->slots = NULL;
    stacks->slot_count = 0;
}
