// Compares two sides, each of one or more recordings.
#pragma once

#include "analyzer/compare/profiles.h"
#include "library/profiles.h"

typedef struct {
    tl_open_options sides[TL_SIDES]; // Their needs and details are ignored.
    tl_profile_request profile;
    const char *profile_option; // One that was set and has no meaning for heaps; NULL if there is none.
    tl_compared by;
    bool by_is_given;
    bool of_heaps; // Otherwise snapshots are compared only for want of samples.
    tl_criteria criteria;
    double heap_min_cost; // Takes the place of the criteria's for heaps.
} tl_comparison_request;

bool tl_query_comparison(tl_arena *arena, const tl_comparison_request *request, tl_comparison *comparison);
