// How often each event occurs.
#pragma once

#include "base/array.h"

typedef struct {
    const char *provider, *name;
    int64_t count;
} tl_event_count;

typedef struct {
    size_t total;
    TL_ARRAY(tl_event_count) rows; // The most frequent first.
} tl_event_counts;
