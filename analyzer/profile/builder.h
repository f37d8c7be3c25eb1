// Builds a profile from traces, one after the other.
#pragma once

#include "model/overview.h"

typedef struct {
    bool raw_frames;   // Keep the frames in which the runtime stopped a thread or raised an event.
    bool is_auxiliary; // Only consulted for another answer, so its inlined handlers are not worth a warning.
    tl_symbol_finder symbols;
    bool ignores_requests; // Samples then have no endpoints, and no callers that await them.
} tl_build_options;

// The TL_READ_ bits that a trace must be read with to have the metric.
unsigned tl_details_for(tl_metric metric);
// Whether that one of the traces belongs in a profile of the metric. A recording without throws or waits
// does, or the others would look typical.
bool tl_trace_is_part(const tl_trace_array *traces, size_t index, tl_metric metric);
// Adds the trace as a part of the profile.
bool tl_profile_add_trace(tl_profile *profile, const tl_trace *trace, const tl_build_options *options,
                          tl_profile_quality *quality);
