// Waits for a lock or a wait handle, each a start and a stop event on the waiting thread, and the thread
// pool's events.
#include "dotnet/waits.h"
#include "dotnet/events.h"
#include "readers/trace/handlers.h"

static bool end_wait(tl_trace_reader *reader, tl_map *open_waits, tl_wait_array *waits,
                     const tl_event *event) {
    uint32_t *open = tl_map_at(&reader->scratch, open_waits, event->thread_id);
    if (!open) return false;
    if (*open != TL_NONE) waits->items[*open].end = event->time;
    *open = TL_NONE;
    return true;
}

static bool begin_wait(tl_trace_reader *reader, tl_map *open_waits, tl_wait_array *waits,
                       const tl_event *event) {
    // A wait that is still open has lost its stop event, so its length is not known.
    uint32_t open = tl_map_get(open_waits, event->thread_id);
    if (open != TL_NONE) waits->items[open].end = waits->items[open].start;
    return tl_map_put(&reader->scratch, open_waits, event->thread_id, (uint32_t)waits->count) &&
           TL_PUSH(reader->arena, waits,
                   (tl_lock_wait){event->thread_id, event->time, INT64_MAX, event->stack});
}

static bool on_lock(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    return (event->type->id == TL_EVENT_CONTENTION_START ? begin_wait : end_wait)(
        reader, &reader->open_lock_waits, &reader->trace->lock_waits, event);
}

static bool on_wait_handle(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    return (event->type->id == TL_EVENT_WAIT_HANDLE_START ? begin_wait : end_wait)(
        reader, &reader->open_handle_waits, &reader->trace->handle_waits, event);
}

static bool on_pool_adjustment(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_read_u64(&cursor); // The throughput.
    uint32_t threads = tl_read_u32(&cursor), reason = tl_read_u32(&cursor);
    bool is_for_blocking = reason == TL_POOL_STARVATION || reason == TL_POOL_COOPERATIVE_BLOCKING;
    return cursor.failed || TL_PUSH(reader->arena, &reader->trace->pool_adjustments,
                                    (tl_pool_adjustment){event->time, threads, is_for_blocking});
}

static bool on_work_item(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_work_item_event item = {event->time, (uint32_t)tl_read_u64(&cursor), event->thread_id & INT32_MAX,
                               event->type->id == TL_FRAMEWORK_EVENT_DEQUEUE};
    return cursor.failed || TL_PUSH(reader->arena, &reader->trace->work_items, item);
}

tl_event_handler tl_select_wait_handler(const tl_event_type *type) {
    if (strcmp(type->provider_name, TL_FRAMEWORK_PROVIDER) == 0)
        return type->id == TL_FRAMEWORK_EVENT_ENQUEUE || type->id == TL_FRAMEWORK_EVENT_DEQUEUE ? on_work_item
                                                                                                : NULL;
    if (type->provider != TL_PROVIDER_RUNTIME) return NULL;
    switch (type->id) {
    case TL_EVENT_CONTENTION_START:
    case TL_EVENT_CONTENTION_STOP: return on_lock;
    case TL_EVENT_WAIT_HANDLE_START:
    case TL_EVENT_WAIT_HANDLE_STOP: return on_wait_handle;
    case TL_EVENT_POOL_ADJUSTMENT: return on_pool_adjustment;
    default: return NULL;
    }
}

static int compare_waits(const void *left, const void *right) {
    const tl_lock_wait *a = left, *b = right;
    if (a->thread_id != b->thread_id) return TL_COMPARE(a->thread_id, b->thread_id);
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->end, b->end);
}

// Where events were lost, a wait that is still open has more likely lost its stop event than lasted so long.
static void finish(tl_wait_array *waits, const tl_capture *capture) {
    TL_EACH(tl_lock_wait, wait, waits) {
        if (wait->end == INT64_MAX && capture->lost_events) wait->end = wait->start;
        wait->end = TL_MAX(wait->start, TL_MIN(wait->end, capture->duration_ns));
    }
    TL_SORT(waits, compare_waits);
}

void tl_finish_waits(tl_trace *trace) {
    finish(&trace->lock_waits, &trace->capture);
    finish(&trace->handle_waits, &trace->capture);
}
