// A heap as a profile of retained bytes, for the writers of flame graphs.
#pragma once

#include "analyzer/profile/filter.h"
#include "model/heap.h"

bool tl_query_retained_profile(tl_arena *arena, const tl_heap *heap, const tl_filter *filter,
                               tl_profile *profile);
