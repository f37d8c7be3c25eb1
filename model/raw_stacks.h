// The distinct stacks of a capture, as addresses: the names come last in the stream.
// Each address is numbered, so that it is symbolized once. A frame takes 1, 2 or 4 bytes, as few as the
// largest number in its stack needs.
#pragma once

#include "base/cursor.h"
#include "base/hash_index.h"
#include "base/map.h"

typedef struct {
    uint64_t low;
    uint32_t high;
} tl_stack_hash;

typedef struct {
    tl_arena *arena;
    tl_u64_array addresses;
    tl_byte_array packed; // Stack after stack: the log of its frames' size, and its frames, leaf first.
    tl_u32_array ends;    // Where each stack ends in `packed`.
    uint32_t deepest;
    // When not 0, only so many are kept, from the leaf end, of each stack after the first `whole_stacks`.
    uint32_t most_frames;
    uint32_t whole_stacks;

    tl_map address_numbers;
    tl_hash_index by_hash; // By the high part.
    tl_u64_array low_hashes;
    tl_u32_array numbers; // Of the stack in hand.
} tl_raw_stacks;

// A view of a profile's frame indices.
typedef struct {
    const uint32_t *frames; // Leaf first.
    uint32_t depth;
} tl_stack;

// A view of a raw stack. Read it with tl_raw_frame().
typedef struct {
    const uint8_t *frames;
    uint32_t depth, size_log;
} tl_packed_stack;

// `bytes` holds whole pointers. Returns the stack's index, or TL_NONE when there is no memory.
uint32_t tl_raw_stacks_add(tl_raw_stacks *stacks, tl_bytes bytes, uint32_t pointer_size);
// Frees what only adding needs.
void tl_raw_stacks_seal(tl_raw_stacks *stacks);

// Adding in two steps, of which the first does most of the work and touches nothing shared. Each thread has
// its own batch, which remembers the addresses and stacks that it has met. Zero it but for the first two
// fields.
typedef struct {
    tl_bytes bytes;
    tl_stack_hash hash;
    uint32_t first_number; // In the batch's `numbers`. TL_NONE for a stack that it has met before.
    uint32_t number_bits;  // Each bit that is set in any of its numbers.
} tl_prepared_stack;

typedef struct {
    tl_arena *arena;
    bool is_alone; // With one thread, only hashing is worth doing ahead.
    TL_ARRAY(tl_prepared_stack) stacks;
    tl_u32_array numbers; // TL_NONE for an address that it has not met.
    tl_map address_numbers;
    uint32_t *recent_hashes;
} tl_stack_batch;

// The first step: append some stacks, and then prepare those from `first` on.
bool tl_hash_raw_stack(tl_stack_batch *batch, tl_bytes bytes);
bool tl_prepare_raw_stacks(tl_stack_batch *batch, size_t first, uint32_t pointer_size);
// Adds `count` of the batch's stacks, and gives their indices. An empty stack is TL_NONE. It does not heed
// `most_frames`.
bool tl_raw_stacks_add_prepared(tl_raw_stacks *stacks, tl_stack_batch *batch, size_t first, size_t count,
                                uint32_t pointer_size, uint32_t *indices);

// TL_NONE is the empty stack.
static inline tl_packed_stack tl_raw_stack(const tl_raw_stacks *stacks, uint32_t index) {
    if (index == TL_NONE) return (tl_packed_stack){0};
    uint32_t start = index ? stacks->ends.items[index - 1] : 0, size_log = stacks->packed.items[start];
    return (tl_packed_stack){stacks->packed.items + start + 1,
                             (stacks->ends.items[index] - start - 1) >> size_log, size_log};
}

// An index of the addresses. Positions count from the leaf.
static inline uint32_t tl_raw_frame(tl_packed_stack stack, uint32_t position) {
    uint32_t mask = UINT32_MAX >> (32 - (8 << stack.size_log));
    return tl_load_u32(stack.frames + ((size_t)position << stack.size_log)) & mask;
}

static inline uint64_t tl_raw_address(const tl_raw_stacks *stacks, tl_packed_stack stack, uint32_t position) {
    return stacks->addresses.items[tl_raw_frame(stack, position)];
}
