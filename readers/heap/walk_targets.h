// The addresses that a walk's references lead to, at 32 bits each, until all objects are there to look them
// up.
#pragma once

#include "readers/heap/addresses.h"

// An entry is an aligned address's low bits. Its upper ones pick a window, which has the high bits of the
// first address that fell into it. For any other address the entry has its top bit set, and is an index of
// `far`.
typedef struct {
    tl_u32_array entries;
    uint64_t *windows;
    tl_u64_array far;
} tl_walk_targets;

// Takes the pointer at the start of each of `count` records, which lie `stride` bytes apart.
bool tl_add_walk_targets(tl_arena *arena, tl_walk_targets *targets, const uint8_t *records, uint32_t count,
                         uint32_t pointer_size, size_t stride);

// Replaces each entry by its object, or by TL_NONE and then sets `has_unknown`.
bool tl_resolve_walk_targets(tl_arena *arena, tl_walk_targets *targets, const tl_address_index *index,
                             bool *has_unknown);
