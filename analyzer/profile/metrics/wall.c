// All the time of all threads: the runtime's ticks, or the kernel's samples and the waits between them.
#include "analyzer/profile/kernel_time.h"
#include "analyzer/profile/sampled_time.h"
#include "analyzer/waiting/span_samples.h"

static bool is_in(const tl_trace *trace) {
    return trace->ticks.count || tl_has_switches(trace);
}

static bool add_samples(tl_part_builder *builder) {
    if (!tl_has_switches(builder->trace)) return tl_add_sampled_time(builder);
    return tl_add_kernel_time(builder) && tl_add_off_cpu_time(builder);
}

const tl_metric_source tl_wall_source = {0, is_in, add_samples};
