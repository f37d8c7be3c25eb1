// A profile as a profile server wants it: sums by stack, without threads, and fewer of them on demand.
#pragma once

#include "writers/profile/export.h"

#define TL_RARE_FRAME "[rare stacks]"

typedef struct {
    uint32_t stack, label, endpoint;
    int64_t count, weight;
} tl_reduced_row;

typedef struct {
    tl_profile profile;            // Has the rows' stacks, and no samples.
    TL_ARRAY(tl_reduced_row) rows; // Heaviest first.
    bool lacks_caller_lines;
    tl_u32_array buffer;
} tl_reduction;

// All three return false when there is no memory.
bool tl_begin_reduction(tl_arena *arena, const tl_profile *from, bool keeps_labels, tl_reduction *reduction);
// Merges rows until there are at most so many, which is at least 1. First the callers lose their lines. Then
// the lightest stacks lose their callers to TL_RARE_FRAME, and as a last resort their leaf too. No weight is
// lost.
bool tl_reduce(tl_reduction *reduction, size_t most_rows);
// With a sample for each row.
bool tl_reduced_profile(const tl_reduction *reduction, tl_profile *profile);
// That of the rows under TL_RARE_FRAME.
int64_t tl_rare_weight(const tl_reduction *reduction);
