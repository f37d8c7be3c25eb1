// The runtime sampler's events, gathered into ticks and runs. One thread writes them all, so they are in
// order.
#include "base/units.h"
#include "readers/trace/handlers.h"

enum {
    THREAD_SAMPLE = 0,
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

// The sampler visits the threads in the same order every time, so the next one is rarely a surprise.
static inline uint32_t find_thread(tl_trace_reader *reader, uint64_t id) {
    if (reader->threads.count) {
        uint32_t expected = reader->threads.items[reader->last_thread].next;
        if (reader->threads.items[expected].id == id) return expected;
    }
    uint32_t number = look_up_thread(reader, id);
    if (number != TL_NONE) reader->threads.items[reader->last_thread].next = number;
    return number;
}

// A pause as long as the sampler's sleep ends a tick, unless the thread shows that the pass was only held up:
// it was in the last tick too, and not at its start.
static inline bool starts_tick(const tl_trace_reader *reader, const tl_sampled_thread *thread, int64_t time) {
    const tl_trace *trace = reader->trace;
    if (thread->ticks == trace->ticks.count) return true;
    if (thread->ticks && thread->ticks + 1 == trace->ticks.count && !thread->opened_tick) return false;
    int64_t interval = trace->capture.sampling_interval_ns;
    return time - reader->last_sample_time >= (interval < SHORTEST_INTERVAL ? TL_NS_PER_MS : interval);
}

static bool on_sample(void *context, const tl_event *event) {
    tl_trace_reader *reader = context;
    tl_trace *trace = reader->trace;
    uint32_t number = find_thread(reader, event->thread_id);
    if (number == TL_NONE) return false;
    tl_sampled_thread *thread = &reader->threads.items[number];
    bool managed = event->size >= sizeof(uint32_t) && tl_load_u32(event->payload) == SAMPLE_MANAGED;
    trace->samples++;
    trace->managed_samples += managed;

    thread->opened_tick = starts_tick(reader, thread, event->time);
    if (thread->opened_tick) {
        int64_t earliest = trace->ticks.count ? TL_LAST(&trace->ticks) : 0;
        if (!TL_PUSH(reader->arena, &trace->ticks, TL_MAX(event->time, earliest))) return false;
    }
    reader->last_thread = number;
    reader->last_sample_time = event->time;

    uint32_t tick = (uint32_t)trace->ticks.count - 1;
    bool unbroken = thread->ticks && thread->ticks == tick;
    thread->ticks = tick + 1;
    if (unbroken) {
        tl_sampled_run *run = &trace->runs.items[thread->run];
        if (run->stack == event->stack && run->managed == managed) {
            run->count++;
            return true;
        }
    }
    thread->run = (uint32_t)trace->runs.count;
    return TL_PUSH(reader->arena, &trace->runs,
                   (tl_sampled_run){tick, 1, event->stack, number & INT32_MAX, managed});
}

tl_event_handler tl_select_sample_handler(const tl_event_type *type) {
    return type->provider == TL_PROVIDER_SAMPLER && type->id == THREAD_SAMPLE ? on_sample : NULL;
}
