// All the time of all managed threads. Only the runtime's sampler sees a thread that is not running.
#include "analyzer/profile/sampled_time.h"

static bool is_in(const tl_trace *trace) {
    return trace->ticks.count;
}

const tl_metric_source tl_wall_source = {0, is_in, tl_add_sampled_time};
