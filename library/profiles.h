// The catalogue's samples as a profile of one metric.
#pragma once

#include "analyzer/profile/builder.h"
#include "analyzer/profile/filter.h"
#include "library/traces.h"

typedef struct {
    tl_metric metric;
    bool metric_is_given;    // Otherwise pprof files bring their own.
    bool metric_is_optional; // A pprof file of another is passed over.
    bool with_timelines;     // Collections, compilations and exceptions, for viewers that show them.
    bool with_waiting;       // The cores used and the longest waits, for a summary.
    bool heap_will_do;       // An input with snapshots and no samples needs no explanation.
    tl_build_options build;
    tl_filter filter;
} tl_profile_request;

// The TL_READ_ bits to open a catalogue with, so that the request needs no second pass.
unsigned tl_details_for_request(const tl_profile_request *request);

// The profile is in `arena`. An empty one comes with a warning that says why. If the catalogue is
// long-lived, the profile also points into it. Otherwise its captures are freed once they have given a
// profile.
bool tl_query_profile(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *request,
                      tl_profile *profile);
// Whether that gave no profile because the inputs are heap snapshots, and the request allows for that.
bool tl_has_heap_instead(const tl_catalogue *catalogue, const tl_profile_request *request,
                         const tl_profile *profile);

// The two halves of that, for a caller that wants more from the same traces.
// The profile does not point into the traces. `quality` may be NULL.
bool tl_profile_from_traces(tl_arena *arena, const tl_trace_set *set, const tl_profile_request *request,
                            tl_profile *profile, tl_profile_quality *quality);
// Warns why a profile is empty, or fails if the set has no trace. `name` is the input's.
bool tl_explain_emptiness(const tl_trace_set *set, const char *name, const tl_profile_request *request,
                          const tl_profile *profile);
// As tl_profile_from_traces(), but a long-lived catalogue gives a view of the profile that it keeps. With
// `with_waiting`, it also sums up the waits where that can be done meanwhile.
bool tl_build_profile(tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                      const tl_profile_request *request, tl_profile *profile);
