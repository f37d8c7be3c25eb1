// Spans of time on threads, for looking up what a thread was doing. Each thread's spans are its lane.
#pragma once

#include "base/map.h"

typedef struct {
    int64_t start, end;
    uint32_t thread_id;
    uint32_t value, kind; // The caller's.
} tl_lane_span;

typedef struct {
    uint32_t first, end, last_found;
} tl_lane;

// Add to `spans` in any order, then call tl_finish_lanes(). One thread's spans must not overlap.
typedef struct {
    TL_ARRAY(tl_lane_span) spans;
    TL_ARRAY(tl_lane) lanes;
    tl_map lane_by_thread;
} tl_lanes;

bool tl_finish_lanes(tl_arena *arena, tl_lanes *lanes);
// The thread's first span that ends after the time; NULL if there is none. It is quickest when the times
// asked for are near each other.
const tl_lane_span *tl_span_after(tl_lanes *lanes, uint32_t thread_id, int64_t time);
// The next one in its lane, or NULL.
static inline const tl_lane_span *tl_next_span(const tl_lanes *lanes, const tl_lane_span *span) {
    return span != &TL_LAST(&lanes->spans) && span[1].thread_id == span->thread_id ? span + 1 : NULL;
}
