// The runtime sampler's events, gathered into ticks. A thread's consecutive events in one stack become one
// sample. One thread writes all the events, so they are in order.
#include "base/units.h"
#include "dotnet/events.h"
#include "readers/trace/handlers.h"

enum {
    SAMPLE_MANAGED = 2,
    SHORTEST_INTERVAL = TL_NS_PER_MS / 10
};

static uint32_t look_up_thread(tl_trace_reader *reader, uint64_t id) {
    uint32_t *number = tl_map_at(&reader->scratch, &reader->thread_numbers, id);
    if (!number) return TL_NONE;
    if (*number != TL_NONE) return *number;
    *number = (uint32_t)reader->threads.count;
    bool ok = TL_PUSH(&reader->scratch, &reader->threads, (tl_sampled_thread){.id = id}) &&
              TL_PUSH(reader->arena, &reader->trace->thread_ids, id);
    return ok ? *number : TL_NONE;
}

static inline uint64_t state_of(const tl_event_series *series, const tl_event_row *row) {
    return tl_pair(tl_stack_of_row(series, row),
                   series->size >= sizeof(uint32_t) &&
                       tl_load_u32(series->block + row->payload) == SAMPLE_MANAGED);
}

static bool has_slept(const tl_trace_reader *reader, const tl_event_row *event) {
    int64_t interval = reader->trace->capture.sampling_interval_ns;
    return event->time - reader->last_sample_time >= (interval < SHORTEST_INTERVAL ? TL_NS_PER_MS : interval);
}

// A pause as long as the sampler's sleep ends a tick, unless the thread shows that the pass was only held up:
// it was in the last tick too, and not at its start.
static bool starts_tick(const tl_trace_reader *reader, uint32_t number, const tl_event_row *event) {
    size_t ticks = reader->threads.items[number].ticks, begun = reader->trace->ticks.count;
    if (ticks == begun) return true;
    return !(ticks && ticks + 1 == begun && number != reader->openers[1]) && has_slept(reader, event);
}

// The first walk of a new thread's stack can take as long as a sleep. That shows afterwards: the "tick" held
// only new threads, and the thread that opens every tick skipped it.
static void settle_doubt(tl_trace_reader *reader, uint32_t number, const tl_event_row *event) {
    uint32_t first_new = reader->doubted_thread;
    if (number >= first_new && !reader->threads.items[number].ticks) return;
    reader->doubted_thread = 0;
    if (number != reader->openers[1] || !has_slept(reader, event)) return;
    reader->trace->ticks.count--;
    reader->openers[0] = number;
    for (tl_sampled_thread *thread = &reader->threads.items[first_new]; thread <= &TL_LAST(&reader->threads);
         thread++) {
        thread->ticks--;
        reader->trace->tick_samples.items[thread->sample].first--;
    }
}

static void end_sample(tl_trace *trace, const tl_sampled_thread *thread) {
    if (!thread->ticks) return;
    tl_tick_sample *sample = &trace->tick_samples.items[thread->sample];
    sample->count = thread->ticks - sample->first;
    if (sample->managed) trace->managed_samples += sample->count;
}

static bool begin_sample(tl_trace_reader *reader, uint32_t number, uint32_t tick, uint64_t state) {
    tl_trace *trace = reader->trace;
    tl_sampled_thread *thread = &reader->threads.items[number];
    end_sample(trace, thread);
    thread->sample = (uint32_t)trace->tick_samples.count;
    thread->state = state;
    return TL_PUSH(reader->arena, &trace->tick_samples,
                   (tl_tick_sample){tick, 1, (uint32_t)(state >> 32), number & INT32_MAX, state & 1});
}

static bool add_sample(tl_trace_reader *reader, const tl_event_row *event, uint64_t state) {
    tl_trace *trace = reader->trace;
    uint32_t number = look_up_thread(reader, event->thread_id);
    if (number == TL_NONE) return false;
    if (reader->doubted_thread) settle_doubt(reader, number, event);
    if (starts_tick(reader, number, event)) {
        bool has_steady_opener = reader->openers[0] == reader->openers[1];
        reader->doubted_thread = has_steady_opener && !reader->threads.items[number].ticks ? number : 0;
        int64_t earliest = trace->ticks.count ? TL_LAST(&trace->ticks) : 0;
        if (!TL_PUSH(reader->arena, &trace->ticks, TL_MAX(event->time, earliest))) return false;
        reader->openers[1] = reader->openers[0];
        reader->openers[0] = number;
    }
    reader->threads.items[reader->last_thread].next = number;
    reader->last_thread = number;

    tl_sampled_thread *thread = &reader->threads.items[number];
    uint32_t tick = (uint32_t)trace->ticks.count - 1;
    bool goes_on = thread->ticks && thread->ticks == tick && thread->state == state;
    if (!goes_on && !begin_sample(reader, number, tick, state)) return false;
    thread->ticks = tick + 1;
    return true;
}

// Nearly every sample is of the thread that came next in the last tick too, and most are still in the same
// stack. Returns the first that is of another thread or opens a tick, and NULL when there is no memory.
static const tl_event_row *follow_last_tick(tl_trace_reader *reader, tl_event_series series,
                                            const tl_event_row *event) {
    tl_sampled_thread *threads = reader->threads.items;
    uint32_t ticks = (uint32_t)reader->trace->ticks.count, last = reader->last_thread,
             opener = reader->openers[1], thread_count = (uint32_t)reader->threads.count;
    if (ticks < 2 || reader->doubted_thread) return event;
    for (const tl_event_row *end = series.rows + series.count; event < end; event++) {
        // Threads are numbered as they come. With this guess, no step has to wait for the one before.
        uint32_t number = last + 1;
        if (TL_UNLIKELY(number == thread_count || threads[number].id != event->thread_id)) {
            number = threads[last].next;
            if (threads[number].id != event->thread_id) break;
        }
        tl_sampled_thread *thread = &threads[number];
        if (thread->ticks != ticks - 1 || number == opener) break;
        uint64_t state = state_of(&series, event);
        if (TL_UNLIKELY(thread->state != state) && !begin_sample(reader, number, ticks - 1, state))
            return NULL;
        thread->ticks = ticks;
        last = number;
    }
    reader->last_thread = last;
    return event;
}

static bool on_samples(void *context, const tl_event_series *series) {
    tl_trace_reader *reader = context;
    const tl_event_row *event = series->rows, *end = event + series->count;
    reader->trace->samples += series->count;
    for (; (event = follow_last_tick(reader, *series, event)) && event < end; event++) {
        if (event > series->rows) reader->last_sample_time = event[-1].time;
        if (!add_sample(reader, event, state_of(series, event))) return false;
    }
    reader->last_sample_time = end[-1].time;
    return event != NULL;
}

tl_series_handler tl_select_sample_handler(void *context, const tl_event_type *type) {
    (void)context;
    return type->provider == TL_PROVIDER_SAMPLER && type->id == TL_SAMPLER_EVENT_THREAD_SAMPLE ? on_samples
                                                                                               : NULL;
}

void tl_finish_samples(tl_trace_reader *reader) {
    TL_EACH(const tl_sampled_thread, thread, &reader->threads) {
        end_sample(reader->trace, thread);
    }
}
