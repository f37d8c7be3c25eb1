// The time that threads were blocked, without those that are parked for want of work.
#include "analyzer/waiting/span_samples.h"

const tl_metric_source tl_wait_source = {0, tl_has_thread_spans, tl_add_blocked_time};
