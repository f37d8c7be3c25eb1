// Reads along with a flight recorder's session, on its thread, for what the recorder must react to.
// Times are on the monotonic clock.
#pragma once

#include "base/os/thread.h"
#include "readers/nettrace/nettrace.h"
#include "recorder/flight/options.h"
#include "recorder/flight/thread_leak.h"

typedef enum {
    TL_SEEN_THROW, // Of a type that a rule names.
    TL_SEEN_PAUSE_START,
    TL_SEEN_PAUSE_END,
    TL_SEEN_REQUEST_START,
    TL_SEEN_REQUEST_END,
} tl_sighting_kind;

typedef struct {
    int64_t time;
    tl_sighting_kind kind;
    uint64_t key; // A throw's rule, or a request's activity.
} tl_sighting;

typedef TL_ARRAY(tl_sighting) tl_sightings;

typedef struct {
    const tl_trigger_rules *rules;
    _Atomic int64_t first_new_code; // When the first code was reported since this was last set to 0.
    _Atomic int64_t new_senders[TL_LEAKING_KIND_COUNT]; // Threads, by the kind of their first event.

    // The session's own.
    const tl_capture *capture;
    uint64_t other_suspender; // The thread that last stopped the program for anything but a collection.

    tl_os_monitor *lock; // Guards the rest.
    tl_diag diag;
    tl_arena arena;
    tl_sightings sightings;
} tl_event_watch;

bool tl_begin_event_watch(tl_diag *diag, const tl_trigger_rules *rules, tl_event_watch *watch);
tl_event_consumer tl_watching_consumer(tl_event_watch *watch);
// Moves what has been seen to the end of `sightings`. Those of different threads are in no order.
bool tl_take_sightings(tl_arena *arena, tl_event_watch *watch, tl_sightings *sightings);
void tl_end_event_watch(tl_event_watch *watch);
