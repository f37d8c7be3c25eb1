// A profile made small enough for a page: weights per time bucket, thread and node of a pruned call tree.
#pragma once

#include "writers/html/page_tree.h"

typedef struct {
    uint32_t bucket, thread, node;
    int64_t weight;
} tl_digest_cell;

typedef struct {
    int64_t start, step; // A bucket includes its start and not its end.
    uint32_t bucket_count;
    tl_u32_array threads;  // The profile's, the heaviest first.
    size_t merged_threads; // How many more there are. Their cells have the index after the last of `threads`.
    tl_page_tree tree;
    TL_ARRAY(tl_digest_cell) cells; // By bucket. Their weights add up to the profile's.
} tl_digest;

// Gives up detail until there are at most `most_cells`, or there is none left to give up. The buckets cover
// the time from `from` to `to`; a moment outside it goes in the nearest.
bool tl_digest_profile(tl_arena *arena, const tl_profile *profile, int64_t from, int64_t to,
                       size_t most_cells, tl_digest *digest);
