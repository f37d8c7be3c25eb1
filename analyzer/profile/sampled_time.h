// CPU and wall time from the runtime sampler's ticks.
#pragma once

#include "analyzer/profile/builder.h"
#include "analyzer/symbolizer/stack_resolver.h"

// Fills the profile's last part from the resolver's trace.
bool tl_add_sampled_time(tl_profile *profile, tl_stack_resolver *resolver, tl_profile_quality *quality);
