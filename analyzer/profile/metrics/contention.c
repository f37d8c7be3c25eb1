// The time that threads waited for a lock.
#include "analyzer/profile/event_samples.h"

static size_t count_waits(const tl_trace *trace) {
    return trace->is_snapshot ? 0 : trace->lock_waits.count;
}

static bool is_in(const tl_trace *trace) {
    return count_waits(trace) > 0;
}

static tl_event_sample wait_at(const tl_trace *trace, size_t index) {
    const tl_lock_wait *wait = &trace->lock_waits.items[index];
    return (tl_event_sample){wait->start,
                             wait->thread_id,
                             wait->stack,
                             TL_NONE,
                             .weight = wait->end - wait->start,
                             .state = TL_STATE_BLOCKED};
}

static bool add_samples(tl_part_builder *builder) {
    return tl_add_event_samples(builder,
                                (tl_event_list){count_waits(builder->trace), wait_at, tl_contention_raisers});
}

const tl_metric_source tl_contention_source = {0, is_in, add_samples};
