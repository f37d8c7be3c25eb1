#include "analyzer/waiting/work_items.h"

static int compare_events(const void *left, const void *right) {
    const tl_work_item_event *a = left, *b = right;
    if (a->id != b->id) return TL_COMPARE(a->id, b->id);
    if (a->time != b->time) return TL_COMPARE(a->time, b->time);
    return TL_COMPARE(tl_pair(a->is_dequeued, a->thread_id), tl_pair(b->is_dequeued, b->thread_id));
}

bool tl_list_work_items(tl_arena *arena, const tl_trace *trace, tl_work_items *items) {
    size_t count = trace->work_items.count;
    *items = (tl_work_items){0};
    if (!count) return true;
    tl_work_item_event *events = tl_block_copy(arena, trace->work_items.items, count, sizeof *events);
    if (!events) return false;
    tl_sort(events, count, sizeof *events, compare_events);
    for (const tl_work_item_event *in = events, *out = in + 1; out < events + count; in++, out++)
        if (out->is_dequeued && !in->is_dequeued && in->id == out->id &&
            !TL_PUSH(arena, items,
                     (tl_work_item){in->time, out->time, in->id, in->thread_id, out->thread_id}))
            return false;
    tl_block_free(arena, events);
    return true;
}
