// When the runtime's events show that a thread was collecting, dispatching an exception or ending the trace.
// Only the kernel's samples need that, so a trace with samples of its own does not keep it.
#include "dotnet/events.h"
#include "readers/trace/handlers.h"

static uint32_t *open_job(tl_trace_reader *reader, const tl_event *event, tl_category job) {
    return tl_map_at(&reader->scratch, &reader->open_jobs, event->thread_id * TL_CATEGORY_COUNT + job);
}

// Until its end is seen, a job takes no time: that event may have been lost.
static bool begin_job(tl_trace_reader *reader, const tl_event *event, tl_category job) {
    tl_trace *trace = reader->trace;
    if (trace->samples) return true;
    uint32_t *open = open_job(reader, event, job);
    if (!open) return false;
    *open = (uint32_t)trace->jobs.count;
    return TL_PUSH(reader->arena, &trace->jobs,
                   (tl_job_span){event->time, event->time, (uint32_t)event->thread_id, job});
}

static bool end_job(tl_trace_reader *reader, const tl_event *event, tl_category job) {
    if (reader->trace->samples) return true;
    uint32_t *open = open_job(reader, event, job);
    if (!open) return false;
    if (*open != TL_NONE) reader->trace->jobs.items[*open].end = event->time;
    *open = TL_NONE;
    return true;
}

static bool on_suspension(void *context, const tl_event *event) {
    tl_cursor cursor = tl_payload(event);
    uint32_t reason = tl_read_u32(&cursor);
    return (reason != TL_SUSPEND_FOR_GC && reason != TL_SUSPEND_FOR_GC_PREPARATION) ||
           begin_job(context, event, TL_CATEGORY_GC);
}

static bool on_restart(void *context, const tl_event *event) {
    return end_job(context, event, TL_CATEGORY_GC);
}

// The runtime works on a throw both before its event and after the catch. Then only the place of the call
// tells. In the event's stack it lies under a few frames of the dispatcher's, if any.
static bool note_throw_sites(tl_trace_reader *reader, const tl_event *event) {
    const uint32_t deepest_site = 4;
    tl_trace *trace = reader->trace;
    tl_packed_stack stack = tl_raw_stack(&trace->stacks, trace->samples ? TL_NONE : event->stack);
    for (uint32_t i = 0; i < TL_MIN(stack.depth, deepest_site); i++)
        if (!tl_map_put(reader->arena, &trace->throw_sites, tl_raw_address(&trace->stacks, stack, i), 0))
            return false;
    return true;
}

bool tl_begin_dispatch(void *context, const tl_event *event) {
    return note_throw_sites(context, event) && begin_job(context, event, TL_CATEGORY_EXCEPTIONS);
}

static bool on_catch(void *context, const tl_event *event) {
    return end_job(context, event, TL_CATEGORY_EXCEPTIONS);
}

static bool on_rundown_start(void *context, const tl_event *event) {
    tl_trace *trace = ((tl_trace_reader *)context)->trace;
    trace->rundown_thread_id = event->thread_id;
    trace->rundown_start = event->time;
    return true;
}

tl_event_handler tl_select_job_handler(const tl_event_type *type) {
    if (type->provider == TL_PROVIDER_RUNDOWN)
        return type->id == TL_RUNDOWN_EVENT_END_INIT ? on_rundown_start : NULL;
    if (type->provider != TL_PROVIDER_RUNTIME) return NULL;
    switch (type->id) {
    case TL_EVENT_GC_SUSPEND_BEGIN: return on_suspension;
    case TL_EVENT_GC_RESTART_END: return on_restart;
    case TL_EVENT_EXCEPTION_THROWN: return tl_begin_dispatch;
    case TL_EVENT_CATCH_START: return on_catch;
    default: return NULL;
    }
}

static int compare_spans(const void *left, const void *right) {
    const tl_job_span *a = left, *b = right;
    return TL_COMPARE(a->start, b->start); // The order of spans that begin together has no effect.
}

void tl_finish_jobs(tl_trace *trace) {
    TL_SORT(&trace->jobs, compare_spans);
}
