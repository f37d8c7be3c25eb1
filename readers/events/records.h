// Any events of a nettrace stream, decoded and in time order.
#pragma once

#include "model/event_record.h"
#include "readers/nettrace/nettrace.h"

typedef struct {
    void *context;
    bool (*wants_type)(void *context, const char *provider, const char *name);
    bool (*wants_event)(void *context, const tl_event *event);
    // The record is valid during the call, but the event's and provider's names live as long as the arena.
    // Returning false stops the reading.
    bool (*receive)(void *context, const tl_event_record *record);
    bool only_counts;      // Then records come without fields, and in no order.
    tl_raw_stacks *stacks; // Receives the stacks; NULL skips them.
} tl_record_consumer;

// False when the consumer has stopped it, too: the diag tells which.
bool tl_read_event_records(tl_arena *arena, tl_stream *stream, const tl_record_consumer *consumer,
                           tl_capture *capture);
