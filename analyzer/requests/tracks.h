// Lays a trace's requests out in rows, for a viewer with a time axis.
#pragma once

#include "analyzer/profile/filter.h"
#include "model/trace.h"

// Adds those that the filter's endpoint and times keep. The strings are the profile's.
bool tl_add_request_marks(tl_profile *profile, const tl_trace *trace, const tl_filter *filter,
                          tl_timeline *timeline);
