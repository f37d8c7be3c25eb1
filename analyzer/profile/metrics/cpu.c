// The time that threads ran, from either sampler.
#include "analyzer/profile/kernel_time.h"
#include "analyzer/profile/sampled_time.h"

static bool is_in(const tl_trace *trace) {
    return trace->samples || trace->kernel;
}

static bool add_samples(tl_part_builder *builder) {
    return builder->trace->kernel ? tl_add_kernel_time(builder) : tl_add_sampled_time(builder);
}

const tl_metric_source tl_cpu_source = {0, is_in, add_samples};
