// The bytes allocated, estimated from the allocations that the runtime sampled.
#include "analyzer/profile/event_samples.h"

static bool is_in(const tl_trace *trace) {
    return trace->allocations.count && !trace->is_snapshot;
}

static tl_event_sample allocation_at(const tl_trace *trace, size_t index) {
    const tl_incident *sampled = &trace->allocations.items[index];
    return (tl_event_sample){sampled->time,
                             sampled->thread_id,
                             sampled->stack,
                             sampled->type,
                             .weight = sampled->allocation.bytes,
                             .objects = sampled->allocation.objects};
}

static bool gives_all_sizes(const tl_trace *trace) {
    TL_EACH(const tl_incident, sampled, &trace->allocations) {
        if (sampled->allocation.objects <= 0) return false;
    }
    return true;
}

static bool add_samples(tl_part_builder *builder) {
    tl_profile *profile = builder->profile;
    const tl_trace *trace = builder->trace;
    tl_warn_of_unreported_allocation(profile->arena->diag, &trace->gc, trace->capture.name);
    tl_profile_count_objects(profile, gives_all_sizes(trace), profile->parts.count == 1);
    return tl_add_event_samples(builder, (tl_event_list){trace->allocations.count, allocation_at, NULL});
}

const tl_metric_source tl_alloc_source = {TL_READ_ALLOCATIONS | TL_READ_GC, is_in, add_samples};
