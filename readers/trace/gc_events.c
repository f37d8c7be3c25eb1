#include "readers/trace/gc_events.h"

#include "base/saturate.h"
#include "dotnet/events.h"
#include "readers/trace/allocation_events.h"
#include "readers/trace/gc_steps.h"

struct tl_gc_reader {
    tl_arena *scratch;
    const tl_capture *capture;
    tl_gc_step_array steps;
    tl_map last_suspension_was_other; // By thread.
    int64_t tick_bytes, sample_bytes;
    tl_allocated_array ticks, samples;
    uint32_t heap_count;
    bool recorded;
};

tl_gc_reader *tl_gc_reader_new(tl_arena *scratch, const tl_capture *capture) {
    tl_gc_reader *reader = TL_NEW(scratch, tl_gc_reader, 1);
    if (reader) *reader = (tl_gc_reader){.scratch = scratch, .capture = capture};
    return reader;
}

static bool add_step(tl_gc_reader *reader, const tl_event *event, tl_gc_step step) {
    step.time = TL_MAX(event->time, 0);
    step.thread_id = event->thread_id;
    step.position = (uint32_t)reader->steps.count;
    return TL_PUSH(reader->scratch, &reader->steps, step);
}

// The sampler suspends the program a thousand times a second. Those events are dropped here, thread by
// thread.
static bool on_suspend(void *context, const tl_event *event) {
    tl_gc_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    uint16_t reason = tl_read_u16(&cursor);
    bool other = reason != TL_SUSPEND_FOR_GC && reason != TL_SUSPEND_FOR_GC_PREPARATION;
    tl_gc_step step = {.kind = reason == TL_SUSPEND_FOR_GC ? TL_GC_STEP_SUSPEND
                                                           : TL_GC_STEP_SUSPEND_FOR_BACKGROUND};
    return tl_map_put(reader->scratch, &reader->last_suspension_was_other, event->thread_id, other) &&
           (other || add_step(reader, event, step));
}

// The restart's end would be too late: the threads that it wakes can keep its writer off the processor.
static bool on_restart(void *context, const tl_event *event) {
    tl_gc_reader *reader = context;
    return tl_map_get(&reader->last_suspension_was_other, event->thread_id) == true ||
           add_step(reader, event, (tl_gc_step){.kind = TL_GC_STEP_RESTART});
}

static bool on_start_or_end(void *context, const tl_event *event) {
    tl_cursor cursor = tl_payload(event);
    tl_gc_step step = {.kind = event->type->id == TL_EVENT_GC_START ? TL_GC_STEP_START : TL_GC_STEP_END};
    step.collection.number = tl_read_u32(&cursor);
    step.collection.generation = tl_read_u32(&cursor);
    if (step.kind == TL_GC_STEP_START) {
        step.collection.reason = tl_read_u32(&cursor);
        uint32_t kind = tl_read_u32(&cursor);
        step.collection.kind = kind <= TL_GC_FOREGROUND ? (tl_gc_kind)kind : TL_GC_BLOCKING;
    }
    return cursor.failed || step.collection.generation >= TL_GENERATIONS || add_step(context, event, step);
}

// Limited to what an address space can hold, so that a few of them add up without overflow.
static int64_t read_size(tl_cursor *cursor, uint32_t width) {
    uint64_t size = tl_read_pointer(cursor, width);
    if (size >> 56) tl_cursor_fail(cursor);
    return cursor->failed ? 0 : (int64_t)size;
}

static bool on_heap_stats(void *context, const tl_event *event) {
    // The finalizers' two totals, three counts and the runtime instance.
    const size_t before_pinned_heap = 2 * sizeof(uint64_t) + 3 * sizeof(uint32_t) + sizeof(uint16_t);
    tl_cursor cursor = tl_payload(event);
    tl_gc_step step = {.kind = TL_GC_STEP_TOTALS,
                       .totals.area_bytes[TL_PINNED_OBJECT_HEAP] = TL_NOT_MEASURED};
    for (size_t area = 0; area < TL_HEAP_AREAS; area++) {
        if (area == TL_PINNED_OBJECT_HEAP) {
            if (tl_left(&cursor) <= before_pinned_heap) break; // It came with version 2.
            tl_take(&cursor, before_pinned_heap);
        }
        step.totals.area_bytes[area] = read_size(&cursor, sizeof(uint64_t));
        step.totals.promoted += read_size(&cursor, sizeof(uint64_t));
    }
    return cursor.failed || add_step(context, event, step);
}

// A size, followed by the two kinds of gap within it.
static int64_t read_object_bytes(tl_cursor *cursor, uint32_t width, int64_t *size) {
    *size = read_size(cursor, width);
    int64_t gaps = read_size(cursor, width);
    gaps += read_size(cursor, width);
    return TL_MAX(*size - gaps, 0);
}

bool tl_read_heap_history(const tl_event *event, uint32_t width, tl_gc_history *history) {
    tl_cursor cursor = tl_payload(event);
    *history = (tl_gc_history){0};
    tl_take(&cursor,
            sizeof(uint16_t) + 7 * (size_t)width + 6 * sizeof(uint32_t)); // How the heap was planned.
    uint32_t areas = tl_read_u32(&cursor);
    for (size_t area = 0; area < TL_MIN(areas, TL_HEAP_AREAS); area++) {
        int64_t size;
        history->objects_before[area] = read_object_bytes(&cursor, width, &size);
        history->bytes_before += size;
        history->objects_after[area] = read_object_bytes(&cursor, width, &size);
        history->free_after += size - history->objects_after[area];
        tl_take(&cursor, 4 * (size_t)width); // What came in and survived, and the next budget.
    }
    return !cursor.failed;
}

static bool on_heap_history(void *context, const tl_event *event) {
    tl_gc_reader *reader = context;
    tl_gc_step step = {.kind = TL_GC_STEP_HISTORY};
    return !tl_read_heap_history(event, reader->capture->pointer_size, &step.history) ||
           add_step(reader, event, step);
}

static bool on_request(void *context, const tl_event *event) {
    return add_step(context, event,
                    (tl_gc_step){.kind = TL_GC_STEP_REQUEST, .requester_stack = event->stack});
}

// One event carries several kinds of data, each under a name.
bool tl_read_committed_bytes(const tl_event *event, int64_t *bytes) {
    static const uint16_t name[] = u"CommittedUsage";
    const size_t parts = 5; // In use, waiting to be given back, two kinds of free region, and bookkeeping.
    tl_cursor cursor = tl_payload(event);
    const uint8_t *found = tl_take(&cursor, sizeof name);
    if (!found || memcmp(found, name, sizeof name) != 0) return false;
    tl_take(&cursor, sizeof(uint32_t) + sizeof(uint16_t)); // The data's size and version.
    *bytes = 0;
    for (size_t i = 0; i < parts; i++) *bytes += read_size(&cursor, sizeof(uint64_t));
    return !cursor.failed;
}

static bool on_dynamic(void *context, const tl_event *event) {
    tl_gc_step step = {.kind = TL_GC_STEP_COMMITTED};
    return !tl_read_committed_bytes(event, &step.committed_bytes) || add_step(context, event, step);
}

static bool on_global_history(void *context, const tl_event *event) {
    tl_gc_reader *reader = context;
    tl_cursor cursor = tl_payload(event);
    tl_read_u64(&cursor); // Generation 0's budget.
    uint32_t heaps = tl_read_u32(&cursor);
    reader->heap_count = TL_MAX(reader->heap_count, heaps);
    return true;
}

static bool on_allocation(void *context, const tl_event *event) {
    tl_gc_reader *reader = context;
    tl_allocation allocation;
    if (!tl_read_allocation(event, reader->capture->pointer_size, &allocation) || !allocation.bytes)
        return true;
    bool is_tick = tl_allocation_source_of(event->type) == TL_ALLOCATION_TICKS;
    int64_t *sum = is_tick ? &reader->tick_bytes : &reader->sample_bytes;
    tl_allocated_array *events = is_tick ? &reader->ticks : &reader->samples;
    *sum = tl_add_saturating(*sum, allocation.bytes);
    return TL_PUSH(reader->scratch, events, (tl_allocated){event->time, allocation.bytes});
}

static tl_event_handler handler_for(const tl_event_type *type) {
    switch (type->id) {
    case TL_EVENT_GC_START:
    case TL_EVENT_GC_END: return on_start_or_end;
    case TL_EVENT_GC_TRIGGERED: return on_request;
    case TL_EVENT_GC_DYNAMIC: return on_dynamic;
    case TL_EVENT_GC_HEAP_STATS: return on_heap_stats;
    case TL_EVENT_GC_RESTART_BEGIN: return on_restart;
    case TL_EVENT_GC_SUSPEND_BEGIN: return on_suspend;
    case TL_EVENT_GC_PER_HEAP_HISTORY: return on_heap_history;
    case TL_EVENT_GC_GLOBAL_HEAP_HISTORY: return on_global_history;
    default: return tl_allocation_source_of(type) != TL_ALLOCATION_UNKNOWN ? on_allocation : NULL;
    }
}

static tl_event_handler select_events(void *context, const tl_event_type *type) {
    tl_gc_reader *reader = context;
    tl_event_handler handler = type->provider == TL_PROVIDER_RUNTIME ? handler_for(type) : NULL;
    // Sampled allocations have a keyword of their own.
    reader->recorded |= handler && tl_allocation_source_of(type) != TL_ALLOCATION_SAMPLES;
    return handler;
}

tl_event_consumer tl_gc_consumer(tl_gc_reader *reader) {
    return (tl_event_consumer){.context = reader, .select = select_events};
}

bool tl_finish_gc_log(tl_gc_reader *reader, tl_arena *arena, tl_gc_log *log) {
    *log = (tl_gc_log){.recorded = reader->recorded,
                       .duration = reader->capture->duration_ns,
                       .heap_count = reader->heap_count};
    log->allocation_source = tl_better_allocation_source(reader->tick_bytes, reader->sample_bytes);
    if (log->allocation_source != TL_ALLOCATION_UNKNOWN) {
        log->allocated_bytes =
            log->allocation_source == TL_ALLOCATION_TICKS ? reader->tick_bytes : reader->sample_bytes;
        log->allocation_span = log->duration;
    }
    return tl_replay_gc_steps(
        arena, &reader->steps,
        log->allocation_source == TL_ALLOCATION_TICKS ? &reader->ticks : &reader->samples, log);
}
