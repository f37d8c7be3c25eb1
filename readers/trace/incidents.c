// Things that happen at a point in a thread: allocations, throws and compilations.
#include "base/saturate.h"
#include "dotnet/events.h"
#include "readers/trace/allocation_events.h"
#include "readers/trace/handlers.h"

// TL_NONE for an empty string, and when there is no memory.
static uint32_t add_label(tl_trace_reader *reader, tl_bytes utf16) {
    reader->text.count = 0;
    if (!utf16.size || !tl_text_add_utf16(&reader->scratch, &reader->text, utf16)) return TL_NONE;
    return tl_intern(reader->arena, &reader->trace->labels, reader->text.items, reader->text.count);
}

static bool on_allocation(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_allocation allocation;
    if (!tl_read_allocation(event, reader->trace->capture.pointer_size, &allocation)) return true;
    tl_allocation_series *series =
        tl_allocation_source_of(event->type) == TL_ALLOCATION_TICKS ? &reader->ticks : &reader->sampled;
    series->bytes = tl_add_saturating(series->bytes, allocation.bytes);
    tl_incident incident = {event->time, event->thread_id, event->stack,
                            add_label(reader, allocation.type_name),
                            .allocation = {allocation.bytes, allocation.objects}};
    return tl_ok(reader->arena->diag) && TL_PUSH(reader->arena, &series->incidents, incident);
}

static bool on_exception(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_incident incident = {event->time, event->thread_id, event->stack,
                            add_label(reader, tl_read_utf16z(&cursor)), .message = TL_NONE};
    if (reader->details & TL_READ_TIMELINE) incident.message = add_label(reader, tl_read_utf16z(&cursor));
    return tl_ok(reader->arena->diag) && TL_PUSH(reader->arena, &reader->trace->exceptions, incident) &&
           tl_begin_dispatch(reader, event);
}

// Compiling one method can run code that has to be compiled too, so a thread may have several under way.
static uint64_t compilation_key(uint64_t thread_id, uint64_t method_id) {
    return method_id ^ thread_id * 0x9e3779b97f4a7c15U;
}

static bool wants_compilations(const tl_trace_reader *reader) {
    return reader->details & (TL_READ_TIMELINE | TL_READ_COMPILATIONS);
}

static bool on_jitting_started(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    if (reader->trace->samples && !wants_compilations(reader)) return true;
    tl_cursor cursor = tl_payload(event);
    uint64_t key = compilation_key(event->thread_id, tl_read_u64(&cursor));
    return tl_map_put(&reader->scratch, &reader->open_compilations, key,
                      (uint32_t)reader->compilation_starts.count) &&
           TL_PUSH(&reader->scratch, &reader->compilation_starts, event->time);
}

bool tl_end_compilation(tl_trace_reader *reader, uint64_t thread_id, const tl_code_range *range) {
    uint64_t key = compilation_key(thread_id, range->method_id);
    uint32_t open = tl_map_get(&reader->open_compilations, key);
    if (open == TL_NONE || range->change != TL_CODE_LOADED) return true;
    int64_t start = TL_MIN(reader->compilation_starts.items[open], range->time);
    tl_trace *trace = reader->trace;
    tl_job_span span = {start, range->time, (uint32_t)thread_id, TL_CATEGORY_JIT};
    tl_compilation compilation = {thread_id, start, (uint32_t)trace->code.count};
    return tl_map_put(&reader->scratch, &reader->open_compilations, key, TL_NONE) &&
           (trace->samples || TL_PUSH(reader->arena, &trace->jobs, span)) &&
           (!wants_compilations(reader) || TL_PUSH(reader->arena, &trace->compilations, compilation));
}

tl_event_handler tl_select_incident_handler(const tl_event_type *type, unsigned details) {
    if (type->provider != TL_PROVIDER_RUNTIME) return NULL;
    if (type->id == TL_EVENT_EXCEPTION_THROWN)
        return details & (TL_READ_EXCEPTIONS | TL_READ_TIMELINE) ? on_exception : NULL;
    if (type->id == TL_EVENT_JITTING_STARTED) return on_jitting_started;
    return details & TL_READ_ALLOCATIONS && tl_allocation_source_of(type) != TL_ALLOCATION_UNKNOWN
               ? on_allocation
               : NULL;
}

void tl_finish_allocations(tl_trace_reader *reader) {
    bool by_ticks =
        tl_better_allocation_source(reader->ticks.bytes, reader->sampled.bytes) == TL_ALLOCATION_TICKS;
    tl_allocation_series *unused = by_ticks ? &reader->sampled : &reader->ticks;
    reader->trace->allocations = by_ticks ? reader->ticks.incidents : reader->sampled.incidents;
    TL_RELEASE(reader->arena, &unused->incidents);
}
