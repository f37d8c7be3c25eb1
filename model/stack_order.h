// Sorts stacks from the root down, as a dictionary sorts words. Then each branch of the call tree is one run
// of them, and what neighbours have in common gives the tree's shape.
#pragma once

#include "base/key_sort.h"
#include "model/profile.h"

typedef struct {
    const tl_profile *profile;
    const uint32_t *rank_of_frame; // Frames of one rank count as equal.
    size_t rank_count;
    const uint32_t *stacks; // One may occur several times.
    size_t count;
} tl_stack_list;

typedef struct {
    tl_keyed *items;  // Each `index` is a position in the list. Equal stacks keep their order.
    uint32_t *common; // How many frames each has in common with the one before it.
} tl_stack_order;

// Both arrays are blocks.
bool tl_order_stacks(tl_arena *arena, const tl_stack_list *list, tl_stack_order *order);
