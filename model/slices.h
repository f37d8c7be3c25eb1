// The units in which a pprof file stores a profile: its recordings or, if there is only one, consecutive
// slices of it with equally many samples.
#pragma once

#include "model/profile.h"

enum {
    TL_MOST_SLICES = 32
};

// The first moment of each unit. There is at least one, and a unit may be empty.
bool tl_profile_units(tl_arena *arena, const tl_profile *profile, tl_u32_array *starts);

typedef struct {
    uint32_t unit;
    int64_t weight, samples;
} tl_piece;

// Cuts what lies in one unit off the front of a sample. False when nothing is left.
bool tl_take_piece(const tl_profile *profile, const tl_u32_array *starts, tl_sample *sample, tl_piece *piece);
