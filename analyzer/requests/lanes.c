#include "analyzer/requests/lanes.h"

static int compare_spans(const void *left, const void *right) {
    const tl_lane_span *a = left, *b = right;
    if (a->thread_id != b->thread_id) return TL_COMPARE(a->thread_id, b->thread_id);
    if (a->end != b->end) return TL_COMPARE(a->end, b->end);
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->value, b->value);
}

bool tl_finish_lanes(tl_arena *arena, tl_lanes *lanes) {
    TL_SORT(&lanes->spans, compare_spans);
    for (uint32_t i = 0; i < lanes->spans.count; i++) {
        uint32_t thread_id = lanes->spans.items[i].thread_id;
        if ((!i || lanes->spans.items[i - 1].thread_id != thread_id) &&
            !(tl_map_put(arena, &lanes->lane_by_thread, thread_id, (uint32_t)lanes->lanes.count) &&
              TL_PUSH(arena, &lanes->lanes, (tl_lane){i, i, i})))
            return false;
        TL_LAST(&lanes->lanes).end++;
    }
    return true;
}

const tl_lane_span *tl_span_after(tl_lanes *lanes, uint32_t thread_id, int64_t time) {
    uint32_t index = tl_map_get(&lanes->lane_by_thread, thread_id);
    if (index == TL_NONE) return NULL;
    tl_lane *lane = &lanes->lanes.items[index];
    const tl_lane_span *spans = lanes->spans.items;
    // The range around the last answer widens until it holds this one.
    uint32_t low = lane->last_found, high = low;
    for (uint64_t step = 1; low > lane->first && spans[low - 1].end > time; step *= 2)
        low -= (uint32_t)TL_MIN(step, low - lane->first);
    for (uint64_t step = 1; high < lane->end && spans[high].end <= time; step *= 2)
        high += (uint32_t)TL_MIN(step, lane->end - high);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (spans[middle].end <= time)
            low = middle + 1;
        else
            high = middle;
    }
    lane->last_found = low;
    return low < lane->end ? &spans[low] : NULL;
}
