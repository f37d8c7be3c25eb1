// The metrics whose samples are events of their own: allocations, exceptions and waits for a lock.
#pragma once

#include "analyzer/profile/builder.h"
#include "analyzer/symbolizer/stack_resolver.h"

// How many the trace has; 0 for any other metric.
size_t tl_event_sample_count(const tl_trace *trace, tl_metric metric);
// Fills the profile's last part from the resolver's trace.
bool tl_add_event_samples(tl_profile *profile, tl_stack_resolver *resolver, tl_profile_quality *quality);
