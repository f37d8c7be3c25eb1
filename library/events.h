// The events of captures. They are streamed rather than kept, so this needs no catalogue.
#pragma once

#include "analyzer/events/selection.h"
#include "library/traces.h"
#include "model/event_record.h"

typedef struct {
    void *context;
    // Before the first event of each capture. `name` is NULL when the input is one capture. May be NULL.
    void (*begin_capture)(void *context, const char *name);
    // The event is valid during the call. Returning false stops the reading, which is no failure.
    bool (*receive)(void *context, const tl_event_record *event);
    const tl_trace_set *names; // The traces of the same paths, to give events their frames. May be NULL.
} tl_event_visitor;

// Capture by capture, in time order.
bool tl_query_events(tl_arena *arena, const tl_string_array *paths, const tl_event_filter *filter,
                     const tl_event_visitor *visitor);
bool tl_query_event_counts(tl_arena *arena, const tl_string_array *paths, const tl_event_filter *filter,
                           tl_event_counts *counts);
