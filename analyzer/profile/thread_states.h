// Whether a thread that the runtime's sampler saw was running. The runtime marks each sample Managed or
// External, which is nearly but not quite that.
#pragma once

#include "analyzer/symbolizer/stack_resolver.h"

typedef struct {
    uint32_t managed, external;
} tl_mark_counts;

typedef struct {
    const tl_trace *trace;
    bool is_estimate;      // The marks are wrong, so only the frames tell.
    tl_mark_counts *marks; // Otherwise by raw stack, and one more for "no stack".
} tl_state_judge;

bool tl_state_judge_begin(tl_stack_resolver *resolver, tl_state_judge *judge);
// TL_STATE_BLOCKED includes native code that may or may not have been running.
tl_sample_state tl_state_of(const tl_state_judge *judge, const tl_tick_sample *sample, tl_activity leaf);
