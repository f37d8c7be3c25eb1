// Gathers what a trace knows about its threads, for dividing requests.
#include "analyzer/requests/division.h"
#include "model/kernel_samples.h"

typedef struct {
    tl_arena *scratch;
    tl_profile *profile;
    tl_divider *divider;
    tl_map site_by_stack;
} layer_builder;

static uint32_t site_of_stack(layer_builder *builder, uint32_t stack) {
    size_t known = builder->site_by_stack.count;
    uint32_t *site = tl_map_at(builder->scratch, &builder->site_by_stack, stack);
    if (site && builder->site_by_stack.count != known) *site = tl_thread_site(builder->profile, stack);
    return site ? *site : TL_NONE;
}

// `span.value` is a raw stack of the resolver's.
static bool add_span(layer_builder *builder, tl_layer layer, tl_stack_resolver *resolver, tl_lane_span span) {
    span.end = TL_MIN(span.end, builder->divider->trace->capture.duration_ns);
    if (span.value != TL_NONE) {
        const tl_resolved_stack *resolved = tl_resolve_stack(resolver, span.value, span.start);
        if (!resolved) return false;
        span.value = site_of_stack(builder, resolved->stack);
    }
    return span.start >= span.end || TL_PUSH(builder->scratch, &builder->divider->layers[layer].spans, span);
}

// A background collection pauses again later, when its requester is doing something else.
static bool add_own_pause(layer_builder *builder, const tl_gc_pause *pause) {
    if (pause->collection == TL_NONE) return true;
    const tl_collection *collection = &builder->divider->trace->gc.collections.items[pause->collection];
    tl_lane_span span = {pause->start, pause->start + pause->duration, (uint32_t)collection->requester,
                         collection->requester_stack, TL_PART_GC};
    return !collection->requester || collection->start < pause->start ||
           add_span(builder, TL_LAYER_OWN_PAUSES, &builder->divider->awaits.events, span);
}

static bool add_event_layers(layer_builder *builder) {
    const tl_trace *trace = builder->divider->trace;
    tl_stack_resolver *events = &builder->divider->awaits.events;
    TL_EACH(const tl_lock_wait, wait, &trace->lock_waits) {
        tl_lane_span span = {wait->start, wait->end, (uint32_t)wait->thread_id, wait->stack, TL_PART_LOCK};
        if (!add_span(builder, TL_LAYER_LOCKS, events, span)) return false;
    }
    TL_EACH(const tl_task_wait, wait, &trace->requests.task_waits) {
        tl_lane_span span = {wait->start, wait->end, wait->thread_id, wait->stack, TL_PART_BLOCKED};
        if (!add_span(builder, TL_LAYER_TASK_WAITS, events, span)) return false;
    }
    TL_EACH(const tl_gc_pause, pause, &trace->gc.pauses) {
        tl_lane_span span = {pause->start, pause->start + pause->duration, 0, TL_NONE, TL_PART_GC};
        if (!add_span(builder, TL_LAYER_PAUSES, events, span) || !add_own_pause(builder, pause)) return false;
    }
    return true;
}

static bool add_switches(layer_builder *builder, tl_symbol_finder symbols) {
    static const tl_part_kind kinds[TL_OFF_CPU_KINDS] = {[TL_OFF_CPU_BLOCKED] = TL_PART_BLOCKED,
                                                         [TL_OFF_CPU_READY] = TL_PART_READY,
                                                         [TL_OFF_CPU_UNWATCHED] = TL_PART_OTHER};
    const tl_trace *trace = builder->divider->trace;
    if (!trace->kernel || !trace->kernel->off_cpu.count) return true;
    builder->divider->knows_switches = true;
    tl_stack_resolver resolver;
    tl_resolver_options options = {.origin = TL_STACKS_OF_KERNEL_SAMPLES, .symbols = symbols};
    if (!tl_stack_resolver_begin(builder->scratch, trace, builder->profile, options, &resolver)) return false;
    int64_t shift = tl_kernel_clock_shift(trace);
    TL_EACH(const tl_off_cpu_span, off, &trace->kernel->off_cpu) {
        tl_lane_span span = {off->start + shift, off->end + shift, off->thread_id,
                             off->kind == TL_OFF_CPU_BLOCKED ? off->stack : TL_NONE, kinds[off->kind]};
        if (!add_span(builder, TL_LAYER_OFF_CPU, &resolver, span)) return false;
    }
    return true;
}

// The runtime's sampler also sees threads that wait, and each of its ticks stands for the time before it.
static bool add_sample(layer_builder *builder, const tl_sample *sample) {
    const tl_profile *profile = builder->profile;
    tl_divider *divider = builder->divider;
    uint32_t thread_id = (uint32_t)profile->threads.items[tl_sample_thread(profile, sample)].id;
    uint32_t site = site_of_stack(builder, sample->stack), last = sample->first + sample->count - 1;
    const int64_t *times = profile->times.items, start = TL_LAST(&profile->parts).start;
    if (sample->state != TL_STATE_RUNNING) {
        int64_t end = times[last] - start;
        tl_lane_span span = {end - tl_sample_weight(profile, sample), end, thread_id, site, TL_PART_BLOCKED};
        return divider->knows_switches ||
               TL_PUSH(builder->scratch, &divider->layers[TL_LAYER_OFF_CPU].spans, span);
    }
    for (uint32_t moment = sample->first; moment <= last; moment++) {
        int64_t time = times[moment] - start, weight = tl_moments_weight(profile, moment, 1);
        tl_lane_span span = {time, time + 1, thread_id, site, (uint32_t)TL_MIN(weight, INT32_MAX)};
        if (!TL_PUSH(builder->scratch, &divider->samples.spans, span)) return false;
    }
    return true;
}

bool tl_divider_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile, size_t first_sample,
                      tl_symbol_finder symbols, tl_divider *divider) {
    *divider = (tl_divider){.trace = trace};
    layer_builder builder = {scratch, profile, .divider = divider};
    if (!tl_await_sites_begin(scratch, trace, profile, symbols, &divider->awaits) ||
        !add_event_layers(&builder) || !add_switches(&builder, symbols))
        return false;
    for (size_t i = first_sample; i < profile->all_samples.count; i++)
        if (!add_sample(&builder, &profile->all_samples.items[i])) return false;
    for (size_t layer = 0; layer < TL_LAYERS; layer++)
        if (!tl_finish_lanes(scratch, &divider->layers[layer])) return false;
    return tl_finish_lanes(scratch, &divider->samples) && tl_ok(scratch->diag);
}
