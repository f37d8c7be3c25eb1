// The state of one recording, shared by the files that drive it.
#pragma once

#include "recorder/children.h"
#include "recorder/death_watch.h"
#include "recorder/process/exit_watch.h"
#include "recorder/process/monitor.h"
#include "recorder/streams.h"

#define TL_NEVER INT64_MAX

typedef struct tl_flight tl_flight;

typedef struct {
    tl_arena *arena;
    const tl_record_options *options;
    tl_record_status *status;
    tl_recording recording;
    tl_streams streams;
    tl_flight *flight; // NULL in a plain recording.
    tl_launch launch;
    const tl_launch *holder; // The launch that keeps the target waiting for us; NULL if we attach.
    bool is_child;
    tl_children children;
    tl_monitor *monitor;
    tl_exit_watch exit;
    tl_death_watch death;
    tl_signals signals;
    int stop_latch; // A child's recorder has this instead.
    int lock;
    int signal_number; // One that has come and has not been passed on; else 0.

    int64_t start; // The times below count from here.
    int64_t names_due, snapshot_due, copy_due;
    int64_t snapshot_size;
    char death_in_snapshot[TL_MESSAGE_SIZE]; // The snapshot's error, if the process did not survive one.
} tl_recorder;

static inline void tl_report_phase(const tl_recorder *recorder, tl_record_phase phase) {
    const tl_record_observer *observer = &recorder->options->observer;
    observer->on_status(observer->context, phase, recorder->status);
}

// Takes in signals, and what the keeper and the target have done. Waits for a tenth of a second at most.
void tl_wait_for_news(tl_recorder *recorder, int64_t ns);
// Takes the names of the code again. If that fails it warns, and returns false.
bool tl_renew_names(tl_recorder *recorder);
// A heap snapshot besides those that are due. A failure is a warning.
void tl_add_extra_snapshot(tl_recorder *recorder);
// Records `options->process` on the caller's thread, until it ends or the latch is set.
bool tl_record_child(tl_arena *arena, const tl_record_options *options, const tl_launch *holder,
                     int stop_latch, tl_record_status *status);
