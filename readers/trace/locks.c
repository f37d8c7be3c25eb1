// Waits for a lock: a start event and a stop event on the waiting thread.
#include "dotnet/events.h"
#include "readers/trace/handlers.h"

static bool end_wait(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    uint32_t *open = tl_map_at(&reader->scratch, &reader->open_lock_waits, event->thread_id);
    if (!open) return false;
    if (*open != TL_NONE) reader->trace->lock_waits.items[*open].end = event->time;
    *open = TL_NONE;
    return true;
}

static bool begin_wait(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_trace *trace = reader->trace;
    // A wait that is still open has lost its stop event, so its length is not known.
    uint32_t open = tl_map_get(&reader->open_lock_waits, event->thread_id);
    if (open != TL_NONE) trace->lock_waits.items[open].end = trace->lock_waits.items[open].start;
    return tl_map_put(&reader->scratch, &reader->open_lock_waits, event->thread_id,
                      (uint32_t)trace->lock_waits.count) &&
           TL_PUSH(reader->arena, &trace->lock_waits,
                   (tl_lock_wait){event->thread_id, event->time, INT64_MAX, event->stack});
}

tl_event_handler tl_select_lock_handler(const tl_event_type *type) {
    if (type->provider != TL_PROVIDER_RUNTIME) return NULL;
    if (type->id == TL_EVENT_CONTENTION_START) return begin_wait;
    return type->id == TL_EVENT_CONTENTION_STOP ? end_wait : NULL;
}

static int compare_waits(const void *left, const void *right) {
    const tl_lock_wait *a = left, *b = right;
    if (a->thread_id != b->thread_id) return TL_COMPARE(a->thread_id, b->thread_id);
    return a->start != b->start ? TL_COMPARE(a->start, b->start) : TL_COMPARE(a->end, b->end);
}

void tl_finish_lock_waits(tl_trace *trace) {
    TL_EACH(tl_lock_wait, wait, &trace->lock_waits) {
        wait->end = TL_MAX(wait->start, TL_MIN(wait->end, trace->capture.duration_ns));
    }
    TL_SORT(&trace->lock_waits, compare_waits);
}
