// Narrows a profile in place.
#pragma once

#include "model/profile.h"

typedef struct {
    // Patterns for function names, as in pprof; one per line, as in grep. NULL when not given.
    const char *focus;       // Keep only stacks with a matching frame.
    const char *ignore;      // Drop stacks with a matching frame.
    const char *hide;        // Take matching frames out of the stacks.
    const char *endpoint;    // Keep only the samples of requests to an endpoint whose name matches.
    bool own_code;           // Take all frames but the user's out.
    tl_string_array threads; // Ids, lists of ids, or patterns for names. Empty keeps all.
    int64_t from, to;        // In each part, as in model/time_range.h; `to` is not included.
} tl_filter;

#define TL_NO_FILTER ((tl_filter){.to = INT64_MAX})

bool tl_filter_is_set(const tl_filter *filter);
// Fails with a usage error for a bad pattern.
bool tl_filter_check(tl_diag *diag, const tl_filter *filter);
// Warns about a pattern that matches nothing.
bool tl_filter_profile(tl_profile *profile, const tl_filter *filter);

// Makes each part as long as the span that the filter keeps of it, so that amounts per second are right.
void tl_keep_filtered_durations(tl_profile *profile, const tl_filter *filter);
// Which functions' names match. NULL on failure.
bool *tl_match_functions(tl_arena *arena, const tl_profile *profile, const char *role, const char *patterns);
// The same filter with its times counted from the start, for a recording of that length.
tl_filter tl_filter_for(const tl_filter *filter, int64_t duration);
