// Puts events in time order. A stream has that order per thread only, but no event crosses a sequence point,
// so only the events since the last one are held.
#pragma once

#include "readers/nettrace/nettrace.h"

typedef struct {
    tl_event event;
    size_t payload_offset, position;
} tl_held_event;

// Set the first three members, and zero the rest.
typedef struct {
    tl_arena *arena;
    tl_event_handler deliver;
    void *context;
    TL_ARRAY(tl_held_event) held;
    tl_byte_array payloads;
} tl_time_order;

// These return false as a handler does.
bool tl_hold_event(tl_time_order *order, const tl_event *event);
// Call it at each sequence point, and at the end.
bool tl_release_events(tl_time_order *order);
