// Every throw, caught or not.
#include "analyzer/profile/event_samples.h"

static size_t count_throws(const tl_trace *trace) {
    return trace->is_snapshot ? 0 : trace->exceptions.count;
}

static bool is_in(const tl_trace *trace) {
    return count_throws(trace) > 0;
}

static tl_event_sample throw_at(const tl_trace *trace, size_t index) {
    const tl_incident *thrown = &trace->exceptions.items[index];
    const char *type = thrown->type == TL_NONE ? "" : tl_interned_string(&trace->labels, thrown->type);
    return (tl_event_sample){thrown->time, thrown->thread_id, thrown->stack,
                             thrown->type, .weight = 1,       .may_be_fault = tl_is_hardware_exception(type)};
}

static bool add_samples(tl_part_builder *builder) {
    return tl_add_event_samples(
        builder, (tl_event_list){count_throws(builder->trace), throw_at, tl_exception_raisers});
}

const tl_metric_source tl_exceptions_source = {TL_READ_EXCEPTIONS, is_in, add_samples};
