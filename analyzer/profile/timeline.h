// Gives a profile the timelines of its traces.
#pragma once

#include "analyzer/profile/filter.h"
#include "model/trace.h"

// For a filtered profile. If it has no parts, every trace has a timeline; otherwise those that are parts.
// Only traces that were read with TL_READ_TIMELINE and TL_READ_GC have much to show.
bool tl_add_timelines(tl_profile *profile, const tl_trace_array *traces, const tl_filter *filter);
