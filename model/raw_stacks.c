#include "model/raw_stacks.h"

#include "base/hash.h"

enum {
    RECENT_HASHES = 1 << 15,
    LOOK_UPS_AT_ONCE = 256,
    NUMBERS_AT_ONCE = 8,
    SPARSE_ADDRESSES = 1 << 14
};

// Stacks are compared by a 96-bit hash only. Comparing their frames would cost a cache miss for each stack,
// and the chance of a collision among a billion stacks is 1 in 100 billion.
static tl_stack_hash hash_of(tl_bytes bytes) {
    XXH128_hash_t hash = XXH3_128bits(bytes.data, bytes.size);
    return (tl_stack_hash){hash.low64, (uint32_t)hash.high64};
}

static tl_hash_slot *probe(const tl_raw_stacks *stacks, tl_stack_hash hash) {
    tl_hash_slot *slot = tl_first_slot(&stacks->by_hash, hash.high);
    while (slot->item_plus_one &&
           (slot->hash != hash.high || stacks->low_hashes.items[slot->item_plus_one - 1] != hash.low))
        slot = tl_next_slot(&stacks->by_hash, slot);
    return slot;
}

static inline uint64_t address_at(tl_bytes bytes, size_t position, uint32_t pointer_size) {
    return pointer_size == 8 ? tl_load_u64(bytes.data + 8 * position)
                             : tl_load_u32(bytes.data + 4 * position);
}

// An address that is not in the map gets TL_NONE. The first loop has no branch that depends on the map, so
// the processor can wait for many of its slots at once.
static inline void look_up_each(tl_map known, tl_bytes bytes, uint32_t pointer_size, uint32_t *numbers) {
    size_t depth = bytes.size / pointer_size;
    uint32_t others[LOOK_UPS_AT_ONCE];
    for (size_t first = 0; first < depth; first += LOOK_UPS_AT_ONCE) {
        size_t count = 0;
        for (size_t i = first; i < TL_MIN(depth, first + LOOK_UPS_AT_ONCE); i++) {
            uint64_t address = address_at(bytes, i, pointer_size);
            const tl_map_slot *slot = &known.slots[tl_map_home(&known, address)];
            numbers[i] = slot->value;
            others[count] = (uint32_t)i;
            count += (slot->key != address) | !slot->used;
        }
        for (size_t i = 0; i < count; i++)
            numbers[others[i]] = tl_map_get(&known, address_at(bytes, others[i], pointer_size));
    }
}

static void look_up_addresses(tl_map known, tl_bytes bytes, uint32_t pointer_size, uint32_t *numbers) {
    if (!known.count && bytes.size)
        memset(numbers, 0xff, bytes.size / pointer_size * sizeof *numbers);
    else if (pointer_size == 8)
        look_up_each(known, bytes, 8, numbers);
    else
        look_up_each(known, bytes, 4, numbers);
}

// A collision costs a mispredicted branch, so the map is kept sparse while it still fits in the cache.
static bool remember_address(tl_arena *arena, tl_map *known, uint64_t address, uint32_t number) {
    return (known->count >= SPARSE_ADDRESSES || tl_map_reserve(arena, known, known->count + 1)) &&
           tl_map_put(arena, known, address, number);
}

static uint32_t number_address(tl_raw_stacks *stacks, uint64_t address) {
    uint32_t number = tl_map_get(&stacks->address_numbers, address);
    if (number != TL_NONE) return number;
    number = (uint32_t)stacks->addresses.count;
    bool ok = TL_PUSH(stacks->arena, &stacks->addresses, address) &&
              remember_address(stacks->arena, &stacks->address_numbers, address, number);
    return ok ? number : TL_NONE;
}

// Each bit that is set in any of them.
static uint32_t bits_of(const uint32_t *numbers, size_t count) {
    uint64_t bits = count % 2 ? numbers[count - 1] : 0;
    for (size_t i = 0; i + 1 < count; i += 2) bits |= tl_load_u64((const uint8_t *)&numbers[i]);
    return (uint32_t)(bits | bits >> 32);
}

// Replaces each TL_NONE among the numbers. `batch`, which may be NULL, learns them too.
static bool number_addresses(tl_raw_stacks *stacks, tl_stack_batch *batch, tl_bytes bytes,
                             uint32_t pointer_size, uint32_t *numbers) {
    for (size_t i = 0, depth = bytes.size / pointer_size; i < depth; i++) {
        if (numbers[i] != TL_NONE) continue;
        uint64_t address = address_at(bytes, i, pointer_size);
        if ((numbers[i] = number_address(stacks, address)) == TL_NONE ||
            (batch && !remember_address(batch->arena, &batch->address_numbers, address, numbers[i])))
            return false;
    }
    return true;
}

typedef uint32_t wide_numbers __attribute__((vector_size(NUMBERS_AT_ONCE * sizeof(uint32_t))));
typedef uint16_t narrow_numbers __attribute__((vector_size(NUMBERS_AT_ONCE * sizeof(uint16_t))));

// Most stacks have frames of two bytes. Returns how many it took.
static size_t pack_in_two_bytes(uint8_t *to, const uint32_t *numbers, size_t depth) {
    if (depth < NUMBERS_AT_ONCE) return 0;
    for (size_t done = 0; done < depth; done += NUMBERS_AT_ONCE) {
        size_t at = TL_MIN(done, depth - NUMBERS_AT_ONCE); // The last step may overlap the one before.
        wide_numbers wide;
        memcpy(&wide, numbers + at, sizeof wide);
        narrow_numbers narrow = __builtin_convertvector(wide, narrow_numbers);
        memcpy(to + at * sizeof(uint16_t), &narrow, sizeof narrow);
    }
    return depth;
}

// Frames are written and read four bytes at a time, so a few bytes follow the last one.
static bool pack(tl_raw_stacks *stacks, const uint32_t *numbers, size_t depth, uint32_t bits) {
    uint8_t size_log = (uint8_t)((bits > UINT8_MAX) + (bits > UINT16_MAX));
    size_t size = 1 + (depth << size_log);
    if (!TL_RESERVE(stacks->arena, &stacks->packed, size + sizeof *numbers)) return false;
    uint8_t *at = stacks->packed.items + stacks->packed.count;
    *at++ = size_log;
    for (size_t i = size_log == 1 ? pack_in_two_bytes(at, numbers, depth) : 0; i < depth; i++)
        memcpy(at + (i << size_log), &numbers[i], sizeof *numbers);
    stacks->packed.count += size;
    stacks->deepest = TL_MAX(stacks->deepest, (uint32_t)depth);
    return TL_PUSH(stacks->arena, &stacks->ends, (uint32_t)stacks->packed.count);
}

static bool append(tl_raw_stacks *stacks, tl_stack_batch *batch, const tl_prepared_stack *stack,
                   uint32_t pointer_size) {
    size_t depth = stack->bytes.size >> (pointer_size == 8 ? 3 : 2);
    bool is_looked_up = batch && stack->first_number != TL_NONE;
    if (!is_looked_up && !TL_RESERVE(stacks->arena, &stacks->numbers, depth)) return false;
    uint32_t *numbers = is_looked_up ? batch->numbers.items + stack->first_number : stacks->numbers.items;
    if (!is_looked_up) look_up_addresses(stacks->address_numbers, stack->bytes, pointer_size, numbers);
    uint32_t bits = is_looked_up ? stack->number_bits : bits_of(numbers, depth);
    if (bits == TL_NONE) {
        if (!number_addresses(stacks, batch, stack->bytes, pointer_size, numbers)) return false;
        bits = bits_of(numbers, depth);
    }
    return TL_PUSH(stacks->arena, &stacks->low_hashes, stack->hash.low) && pack(stacks, numbers, depth, bits);
}

// The index has room for it.
static uint32_t add(tl_raw_stacks *stacks, tl_stack_batch *batch, const tl_prepared_stack *stack,
                    uint32_t pointer_size) {
    tl_hash_slot *slot = probe(stacks, stack->hash);
    if (!slot->item_plus_one && append(stacks, batch, stack, pointer_size))
        *slot = (tl_hash_slot){stack->hash.high, (uint32_t)stacks->ends.count};
    return slot->item_plus_one - 1;
}

uint32_t tl_raw_stacks_add(tl_raw_stacks *stacks, tl_bytes bytes, uint32_t pointer_size) {
    if (stacks->most_frames && stacks->ends.count >= stacks->whole_stacks)
        bytes.size = TL_MIN(bytes.size, (size_t)stacks->most_frames * pointer_size);
    if (!tl_hash_index_reserve(stacks->arena, &stacks->by_hash, stacks->ends.count + 1)) return TL_NONE;
    return add(stacks, NULL, &(tl_prepared_stack){bytes, hash_of(bytes), .first_number = TL_NONE},
               pointer_size);
}

// A wrong guess either way only moves the look-ups from one step to the other.
static bool seems_new(tl_stack_batch *batch, tl_stack_hash hash) {
    uint32_t *recent = &batch->recent_hashes[hash.low % RECENT_HASHES], before = *recent;
    *recent = hash.high;
    return before != hash.high;
}

bool tl_hash_raw_stack(tl_stack_batch *batch, tl_bytes bytes) {
    tl_prepared_stack stack = {bytes, hash_of(bytes), .first_number = TL_NONE};
    if (batch->recent_hashes) __builtin_prefetch(&batch->recent_hashes[stack.hash.low % RECENT_HASHES]);
    return TL_PUSH(batch->arena, &batch->stacks, stack);
}

bool tl_prepare_raw_stacks(tl_stack_batch *batch, size_t first, uint32_t pointer_size) {
    if (batch->is_alone) return true;
    if (!batch->recent_hashes && !(batch->recent_hashes = TL_NEW(batch->arena, uint32_t, RECENT_HASHES)))
        return false;
    for (size_t i = first; i < batch->stacks.count; i++) {
        tl_prepared_stack *stack = &batch->stacks.items[i];
        if (!stack->bytes.size || !seems_new(batch, stack->hash)) continue;
        size_t depth = stack->bytes.size >> (pointer_size == 8 ? 3 : 2);
        if (!TL_RESERVE(batch->arena, &batch->numbers, depth)) return false;
        stack->first_number = (uint32_t)batch->numbers.count;
        look_up_addresses(batch->address_numbers, stack->bytes, pointer_size,
                          batch->numbers.items + stack->first_number);
        stack->number_bits = bits_of(batch->numbers.items + stack->first_number, depth);
        batch->numbers.count += depth;
    }
    return true;
}

bool tl_raw_stacks_add_prepared(tl_raw_stacks *stacks, tl_stack_batch *batch, size_t first, size_t count,
                                uint32_t pointer_size, uint32_t *indices) {
    if (!tl_hash_index_reserve(stacks->arena, &stacks->by_hash, stacks->ends.count + count)) return false;
    for (size_t i = 0; i < count; i++) {
        const tl_prepared_stack *stack = &batch->stacks.items[first + i];
        if (i + TL_SLOTS_AHEAD < count)
            __builtin_prefetch(tl_first_slot(&stacks->by_hash, stack[TL_SLOTS_AHEAD].hash.high));
        indices[i] =
            stack->bytes.size ? add(stacks, batch->is_alone ? NULL : batch, stack, pointer_size) : TL_NONE;
        if (stack->bytes.size && indices[i] == TL_NONE) return false;
    }
    return true;
}

void tl_raw_stacks_seal(tl_raw_stacks *stacks) {
    tl_map_release(stacks->arena, &stacks->address_numbers);
    tl_hash_index_release(stacks->arena, &stacks->by_hash);
    TL_RELEASE(stacks->arena, &stacks->low_hashes);
    TL_RELEASE(stacks->arena, &stacks->numbers);
    stacks->arena = NULL;
}
