#include "analyzer/profile/event_samples.h"

#include <math.h>

typedef struct {
    int64_t time;
    uint32_t index;
} timed_event;

typedef struct {
    tl_part_builder *builder;
    uint32_t *labels;        // The profile's, by the trace's; TL_NONE until it is met.
    double *partial_objects; // By the trace's label, and one more for none: what rounding has left over.
} sample_adder;

static uint32_t find_stack(tl_part_builder *builder, const tl_event_sample *event) {
    const tl_resolved_stack *resolved =
        event->may_be_fault ? tl_resolve_fault(&builder->resolver, event->raw_stack, event->time)
                            : tl_resolve_stack(&builder->resolver, event->raw_stack, event->time);
    if (!resolved) return TL_NONE;
    tl_note_stack_quality(builder, event->raw_stack, resolved, 1);
    return resolved->stack;
}

static uint32_t find_label(sample_adder *adder, uint32_t label) {
    tl_profile *profile = adder->builder->profile;
    if (label == TL_NONE) return TL_NONE;
    if (adder->labels[label] == TL_NONE)
        adder->labels[label] = tl_intern_string(profile->arena, &profile->labels,
                                                tl_interned_string(&adder->builder->trace->labels, label));
    return adder->labels[label];
}

static int64_t count_objects(sample_adder *adder, const tl_event_sample *event) {
    if (!adder->builder->profile->counts_objects) return 1;
    double *partial =
        &adder->partial_objects[TL_MIN(event->label, adder->builder->trace->labels.entries.count)];
    double whole = floor(*partial + event->objects);
    *partial += event->objects - whole;
    return TL_MAX((int64_t)whole, 1);
}

static bool add_sample(sample_adder *adder, tl_event_sample event) {
    tl_profile *profile = adder->builder->profile;
    tl_single_sample sample = {.time = TL_LAST(&profile->parts).start + TL_MAX(event.time, 0),
                               .weight = event.weight,
                               .count = count_objects(adder, &event),
                               .state = event.state};
    sample.thread = tl_part_thread(adder->builder, event.thread_id, NULL);
    sample.stack = find_stack(adder->builder, &event);
    sample.label = find_label(adder, event.label);
    return tl_ok(profile->arena->diag) && tl_profile_add_sample(profile, sample);
}

static int compare_events(const void *left, const void *right) {
    const timed_event *a = left, *b = right;
    return a->time != b->time ? TL_COMPARE(a->time, b->time) : TL_COMPARE(a->index, b->index);
}

static timed_event *order_events(tl_part_builder *builder, tl_event_list events) {
    timed_event *order = TL_NEW(builder->scratch, timed_event, events.count);
    if (!order) return NULL;
    for (uint32_t i = 0; i < events.count; i++)
        order[i] = (timed_event){TL_MAX(events.at(builder->trace, i).time, 0), i};
    tl_sort(order, events.count, sizeof *order, compare_events);
    return order;
}

bool tl_add_event_samples(tl_part_builder *builder, tl_event_list events) {
    size_t labels = builder->trace->labels.entries.count;
    sample_adder adder = {builder, .labels = tl_new_indices(builder->scratch, labels),
                          .partial_objects = TL_NEW(builder->scratch, double, labels + 1)};
    const timed_event *order = order_events(builder, events);
    if (!order || !adder.labels || !adder.partial_objects ||
        !tl_begin_resolving(builder, TL_STACKS_OF_EVENTS, events.raisers))
        return false;
    for (size_t i = 0; i < events.count; i++)
        if (!add_sample(&adder, events.at(builder->trace, order[i].index))) return false;
    return true;
}
