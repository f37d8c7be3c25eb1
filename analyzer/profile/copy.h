// Copies stacks, or whole recordings, from one profile to another.
#pragma once

#include "model/profile.h"

// Each array gives the index in `to` of an item of `from`, or TL_NONE until it is copied. Setting a function
// beforehand makes it another.
typedef struct {
    tl_arena *scratch;
    const tl_profile *from;
    tl_profile *to;
    uint32_t *functions, *frames, *stacks;
    tl_u32_array buffer;
} tl_profile_copier;

bool tl_copier_begin(tl_arena *scratch, const tl_profile *from, tl_profile *to, tl_profile_copier *copier);
// TL_NONE when there is no memory.
uint32_t tl_copy_stack(tl_profile_copier *copier, uint32_t index);

// Adds the parts of a profile without ticks. If `to` has ticks it loses them, and the samples out of view.
bool tl_append_profile(tl_profile *to, const tl_profile *from);
