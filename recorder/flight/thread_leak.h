// Before .NET 11, a runtime never frees what it keeps for a thread that has sent an event. A program that
// keeps starting such threads would grow for as long as it is recorded. This decides when it has grown
// enough.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The events that any thread may send, in the order of how little they are missed.
typedef enum {
    TL_WAIT_EVENTS,
    TL_EXCEPTION_EVENTS,
    TL_OTHER_EVENTS, // These cannot be turned off.
    TL_LEAKING_KIND_COUNT
} tl_leaking_kind;

typedef struct {
    uint64_t keywords;    // Of the runtime's provider.
    int64_t most_threads; // Beyond the slow trickle that a thread pool has.
} tl_leaking_events;

extern const tl_leaking_events tl_leaking_kinds[TL_LEAKING_KIND_COUNT];

tl_leaking_kind tl_leaking_kind_of(uint64_t keywords);

// It begins zeroed.
typedef struct {
    double threads; // Those that the trickle does not account for.
    int64_t updated;
} tl_thread_leak;

// Adds the threads whose first event was of that kind. True once too many of them have ended.
bool tl_leaks_too_much(tl_thread_leak *leak, tl_leaking_kind kind, int64_t new_senders, int64_t live_threads,
                       int64_t now);
