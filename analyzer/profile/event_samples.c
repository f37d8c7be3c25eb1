#include "analyzer/profile/event_samples.h"

#include "base/text.h"

#include <math.h>

#define EXCEPTION_DISPATCHER "System.Runtime.EH."

typedef struct {
    int64_t time;
    uint32_t index;
} timed_event;

typedef struct {
    tl_profile *profile;
    tl_stack_resolver *resolver;
    tl_profile_quality *quality;
    tl_map threads, trimmed_stacks;
    uint32_t *labels;        // The profile's, by the trace's; TL_NONE until it is met.
    double *partial_objects; // By the trace's label, and one more for none: what rounding has left over.
} sample_adder;

size_t tl_event_sample_count(const tl_trace *trace, tl_metric metric) {
    if (trace->is_snapshot) return 0;
    if (metric == TL_METRIC_ALLOC) return trace->allocations.count;
    if (metric == TL_METRIC_EXCEPTIONS) return trace->exceptions.count;
    return metric == TL_METRIC_CONTENTION ? trace->lock_waits.count : 0;
}

// The runtime's code that raises the event lies above the function that caused it.
static bool raises_event(tl_metric metric, const char *function) {
    static const struct {
        tl_metric metric;
        const char *prefix;
    } raisers[] = {
        {TL_METRIC_EXCEPTIONS, EXCEPTION_DISPATCHER},
        {TL_METRIC_EXCEPTIONS, "Internal.Runtime.CompilerHelpers.ThrowHelpers."},
        {TL_METRIC_EXCEPTIONS, "System.Runtime.ExceptionServices.InternalCalls."},
        {TL_METRIC_CONTENTION, "System.Diagnostics.Tracing.NativeRuntimeEventSource."},
        {TL_METRIC_CONTENTION, "System.Threading.Monitor."},
        {TL_METRIC_CONTENTION, "System.Threading.Lock."},
        {TL_METRIC_CONTENTION, "System.Threading.ObjectHeader."},
    };
    for (size_t i = 0; i < TL_COUNT_OF(raisers); i++)
        if (raisers[i].metric == metric && tl_starts_with(function, raisers[i].prefix)) return true;
    return false;
}

// TL_NONE when there is no memory.
static uint32_t trim_stack(sample_adder *adder, uint32_t index) {
    tl_profile *profile = adder->profile;
    uint32_t *trimmed = tl_map_at(adder->resolver->scratch, &adder->trimmed_stacks, index);
    if (!trimmed || *trimmed != TL_NONE) return trimmed ? *trimmed : TL_NONE;
    tl_stack stack = tl_profile_stack(profile, index);
    uint32_t leaf = 0;
    while (leaf + 1 < stack.depth &&
           raises_event(profile->metric,
                        profile->functions.items[profile->frames.items[stack.frames[leaf]].function].name))
        leaf++;
    return *trimmed = tl_profile_add_stack(profile, stack.frames + leaf, stack.depth - leaf);
}

static uint32_t find_stack(sample_adder *adder, uint32_t raw_stack, int64_t time) {
    const tl_resolved_stack *resolved = tl_resolve_stack(adder->resolver, raw_stack, time);
    if (!resolved) return TL_NONE;
    adder->quality->frames += tl_raw_stack(&adder->resolver->trace->stacks, raw_stack).depth;
    adder->quality->unknown_frames += resolved->unknown_frames;
    adder->quality->cut_samples += resolved->is_cut;
    return adder->resolver->raw_frames ? resolved->stack : trim_stack(adder, resolved->stack);
}

static bool is_fault(const tl_trace *trace, const tl_incident *thrown) {
    const char *type = thrown->type == TL_NONE ? "" : tl_interned_string(&trace->labels, thrown->type);
    return strcmp(type, "System.NullReferenceException") == 0 ||
           strcmp(type, "System.DivideByZeroException") == 0;
}

// When the processor raised the exception, the thrower's address is the faulting instruction and not a return
// address: the byte before it may belong to the line before. `index` is the throw's stack as found so far.
static uint32_t point_at_fault(sample_adder *adder, const tl_incident *thrown, uint32_t index) {
    tl_profile *profile = adder->profile;
    tl_stack_resolver *resolver = adder->resolver;
    tl_stack raw = tl_raw_stack(&resolver->trace->stacks, thrown->stack),
             stack = tl_profile_stack(profile, index);
    for (uint32_t i = 0; i < raw.depth; i++) {
        const tl_symbol *symbol = tl_symbolize(&resolver->symbolizer, raw.frames[i], false, thrown->time);
        if (!symbol) return TL_NONE;
        uint32_t function = profile->frames.items[symbol->frame].function;
        if (tl_starts_with(profile->functions.items[function].name, EXCEPTION_DISPATCHER)) continue;
        uint32_t place = resolver->raw_frames ? i : 0;
        if (place >= stack.depth || profile->frames.items[stack.frames[place]].function != function ||
            !tl_may_have_faulted(&resolver->symbolizer, raw.frames[i], thrown->time))
            break;
        memcpy(resolver->frames, stack.frames, stack.depth * sizeof *stack.frames);
        resolver->frames[place] = symbol->frame;
        return tl_profile_add_stack(profile, resolver->frames, stack.depth);
    }
    return index;
}

static uint32_t find_thread(sample_adder *adder, uint64_t id) {
    tl_profile *profile = adder->profile;
    uint32_t *thread = tl_map_at(adder->resolver->scratch, &adder->threads, id);
    if (!thread || *thread != TL_NONE) return thread ? *thread : TL_NONE;
    if (!TL_PUSH(profile->arena, &profile->threads, (tl_thread){id, TL_LAST(&profile->parts).process_id, ""}))
        return TL_NONE;
    return *thread = (uint32_t)profile->threads.count - 1;
}

static uint32_t find_label(sample_adder *adder, uint32_t label) {
    if (label == TL_NONE) return TL_NONE;
    if (adder->labels[label] == TL_NONE)
        adder->labels[label] = tl_intern_string(adder->profile->arena, &adder->profile->labels,
                                                tl_interned_string(&adder->resolver->trace->labels, label));
    return adder->labels[label];
}

static int64_t count_objects(sample_adder *adder, const tl_incident *incident) {
    if (!adder->profile->counts_objects) return 1;
    double *partial =
        &adder->partial_objects[TL_MIN(incident->type, adder->resolver->trace->labels.entries.count)];
    double whole = floor(*partial + incident->allocation.objects);
    *partial += incident->allocation.objects - whole;
    return TL_MAX((int64_t)whole, 1);
}

static const tl_incident *incident_at(const tl_trace *trace, tl_metric metric, size_t index) {
    return metric == TL_METRIC_ALLOC ? &trace->allocations.items[index] : &trace->exceptions.items[index];
}

static bool add_sample(sample_adder *adder, timed_event event) {
    tl_profile *profile = adder->profile;
    const tl_trace *trace = adder->resolver->trace;
    tl_sample sample = {
        .label = TL_NONE, .time = TL_LAST(&profile->parts).start + event.time, .weight = 1, .count = 1};
    if (profile->metric == TL_METRIC_CONTENTION) {
        const tl_lock_wait *wait = &trace->lock_waits.items[event.index];
        sample.thread = find_thread(adder, wait->thread_id);
        sample.stack = find_stack(adder, wait->stack, wait->start);
        sample.weight = wait->end - wait->start;
    } else {
        const tl_incident *incident = incident_at(trace, profile->metric, event.index);
        sample.thread = find_thread(adder, incident->thread_id);
        sample.stack = find_stack(adder, incident->stack, incident->time);
        sample.label = find_label(adder, incident->type);
        if (profile->metric == TL_METRIC_ALLOC) {
            sample.weight = incident->allocation.bytes;
            sample.count = count_objects(adder, incident);
        } else if (sample.stack != TL_NONE && is_fault(trace, incident)) {
            sample.stack = point_at_fault(adder, incident, sample.stack);
        }
    }
    return tl_ok(profile->arena->diag) && tl_profile_add_sample(profile, sample);
}

static int compare_events(const void *left, const void *right) {
    const timed_event *a = left, *b = right;
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->index, b->index);
}

static timed_event *order_events(tl_arena *scratch, const tl_trace *trace, tl_metric metric, size_t count) {
    timed_event *events = TL_NEW(scratch, timed_event, count);
    if (!events) return NULL;
    for (uint32_t i = 0; i < count; i++) {
        int64_t time = metric == TL_METRIC_CONTENTION ? trace->lock_waits.items[i].start
                                                      : incident_at(trace, metric, i)->time;
        events[i] = (timed_event){TL_MAX(time, 0), i};
    }
    tl_sort(events, count, sizeof *events, compare_events);
    return events;
}

// Objects are counted only if every part gives their sizes; otherwise each sample counts as one.
static void decide_what_is_counted(tl_profile *profile, const tl_trace *trace) {
    bool counts_objects =
        profile->metric == TL_METRIC_ALLOC && (profile->counts_objects || profile->parts.count == 1);
    for (size_t i = 0; counts_objects && i < trace->allocations.count; i++)
        counts_objects = trace->allocations.items[i].allocation.objects > 0;
    if (profile->counts_objects && !counts_objects)
        TL_EACH(int64_t, count, &profile->moment_counts) *count = 1;
    profile->counts_objects = counts_objects;
}

bool tl_add_event_samples(tl_profile *profile, tl_stack_resolver *resolver, tl_profile_quality *quality) {
    const tl_trace *trace = resolver->trace;
    size_t count = tl_event_sample_count(trace, profile->metric), labels = trace->labels.entries.count;
    sample_adder adder = {profile, resolver, quality, .labels = tl_new_indices(resolver->scratch, labels),
                          .partial_objects = TL_NEW(resolver->scratch, double, labels + 1)};
    timed_event *events = order_events(resolver->scratch, trace, profile->metric, count);
    if (!events || !adder.labels || !adder.partial_objects) return false;
    if (profile->metric == TL_METRIC_ALLOC)
        tl_warn_of_unreported_allocation(profile->arena->diag, &trace->gc, trace->capture.name);
    resolver->leaf_is_return = true;
    decide_what_is_counted(profile, trace);
    for (size_t i = 0; i < count; i++)
        if (!add_sample(&adder, events[i])) return false;
    return true;
}
