// Decides when a rule is met. Times are on the monotonic clock.
#pragma once

#include "model/process_samples.h"
#include "recorder/flight/event_watch.h"

typedef struct {
    int64_t start, end; // 0 until that event is seen.
    uint64_t activity;
    int64_t reported; // The duration up to which the rules have been checked.
    bool is_settled;  // They have been checked against its whole duration.
} tl_watched_request;

typedef TL_ARRAY(tl_firing) tl_firings;

// A time in which we may have held the program up, for a heap snapshot or else a rundown.
typedef struct {
    int64_t start, end;
    bool is_snapshot;
} tl_disturbance;

enum {
    TL_KEPT_DISTURBANCES = 16
};

// Zero all but the first two members.
typedef struct {
    tl_arena *arena;
    const tl_trigger_rules *rules;
    tl_firings firings; // For the caller to empty.

    tl_sightings sightings; // The caller adds to them.
    int64_t pause_start;
    TL_ARRAY(tl_watched_request) requests;
    tl_map request_by_activity;
    int64_t last_tidied;

    tl_process_samples samples;                        // As many as the longest window needs.
    uint64_t exceeded;                                 // A bit for each rule whose level is over its limit.
    tl_disturbance disturbances[TL_KEPT_DISTURBANCES]; // The latest first.
} tl_triggers;

// These fail only for lack of memory.
// A level fires as it crosses its limit, and not again until it has been below.
bool tl_check_levels(tl_triggers *self, const tl_process_sample *sample);
// For a firing that saved nothing: if its level stays over the limit, it fires again.
void tl_rearm_level(tl_triggers *self, const tl_trigger_rule *rule);
// All events up to `settled` must be among the sightings.
bool tl_check_sightings(tl_triggers *self, int64_t settled);
bool tl_check_signal(tl_triggers *self, int signal_number, int64_t time);
// What our own heap snapshot or rundown costs the program is no reason to fire.
void tl_excuse_disturbance(tl_triggers *self, tl_disturbance disturbance);
// For when events were lost, so that a request may never be seen to end.
void tl_forget_open_work(tl_triggers *self);
