// The distinct stacks of a capture, as addresses: the names come last in the stream.
// Each address is numbered, so that a frame takes 4 bytes and is symbolized once.
#pragma once

#include "base/cursor.h"
#include "base/map.h"

typedef struct {
    uint64_t hash_low;
    uint32_t hash_high;
    uint32_t stack_plus_one;
} tl_raw_stack_slot;

typedef struct {
    tl_arena *arena;
    tl_u64_array addresses;
    tl_u32_array frames; // Indices of addresses, leaf first, stack after stack.
    tl_u32_array ends;   // Where each stack ends in `frames`.
    uint32_t deepest;
    // When not 0, only so many are kept, from the leaf end, of each stack after the first `whole_stacks`.
    uint32_t most_frames;
    uint32_t whole_stacks;

    tl_map address_numbers;
    tl_raw_stack_slot *slots;
    size_t slot_count;
} tl_raw_stacks;

// A view of frame or address indices.
typedef struct {
    const uint32_t *frames; // Leaf first.
    uint32_t depth;
} tl_stack;

// `bytes` holds whole pointers. Returns the stack's index, or TL_NONE when there is no memory.
uint32_t tl_raw_stacks_add(tl_raw_stacks *stacks, tl_bytes bytes, uint32_t pointer_size);
// Frees what only adding needs.
void tl_raw_stacks_seal(tl_raw_stacks *stacks);

// TL_NONE is the empty stack.
static inline tl_stack tl_raw_stack(const tl_raw_stacks *stacks, uint32_t index) {
    if (index == TL_NONE) return (tl_stack){0};
    uint32_t start = index ? stacks->ends.items[index - 1] : 0;
    return (tl_stack){stacks->frames.items + start, stacks->ends.items[index] - start};
}
