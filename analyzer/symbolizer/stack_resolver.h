// Turns one trace's raw stacks into a profile's stacks.
#pragma once

#include "analyzer/profile/activity.h"
#include "analyzer/symbolizer/symbolizer.h"

typedef struct {
    tl_validity validity;
    uint32_t stack;
    uint16_t unknown_frames;
    uint8_t activity; // The tl_activity of its leaf.
    bool is_cut;
} tl_resolved_stack;

typedef struct {
    tl_arena *scratch;
    const tl_trace *trace;
    tl_symbolizer symbolizer;
    bool raw_frames;             // Keep the frames of the runtime's suspension.
    bool leaf_is_return;         // An event's stack starts at a call; a sample's starts at any instruction.
    tl_resolved_stack *resolved; // By raw stack, and one more for "no stack".
    tl_byte_array activities;    // By frame.
    uint32_t *frames;
} tl_stack_resolver;

// Set the two flags after this.
bool tl_stack_resolver_begin(tl_arena *scratch, const tl_trace *trace, tl_profile *profile,
                             tl_stack_resolver *resolver);
// `raw_stack` may be TL_NONE. NULL when there is no memory.
const tl_resolved_stack *tl_resolve_stack(tl_stack_resolver *resolver, uint32_t raw_stack, int64_t time);
