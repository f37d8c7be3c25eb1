// Names the stacks of events while they are listed. The names come last in a stream, so they are taken from
// the traces that an earlier pass has read.
#pragma once

#include "analyzer/symbolizer/stack_resolver.h"
#include "library/traces.h"
#include "model/event_record.h"

typedef struct {
    const tl_trace_set *set;
    tl_arena scratch;      // For the capture in hand.
    tl_raw_stacks stacks;  // Those that the listing has read.
    const tl_trace *trace; // NULL if the capture's stacks cannot be named.
    tl_profile profile;
    tl_stack_resolver resolver;
    tl_event_frame_array frames;
} tl_event_stacks;

// `self` has its `set` and an arena, which the caller frees in the end. `name` is the capture's.
bool tl_begin_event_stacks(tl_event_stacks *self, const char *name);
// Fills the record's `frames`, which last until the next call.
bool tl_name_event_stack(tl_event_stacks *self, tl_event_record *event);
