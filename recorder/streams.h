// The captures that grow for as long as a recording runs, and the names that make them readable.
#pragma once

#include "recorder/ipc/session.h"
#include "recorder/kernel/sampler.h"
#include "recorder/request_streams.h"

typedef struct {
    const tl_record_options *options;
    const tl_target *target;
    tl_recording *recording;
    tl_provider_array providers;
    bool is_launched; // The target waits for us, before its runtime begins.

    tl_session_listener listener; // A flight recorder sets it, and stores the trace itself.
    uint64_t lost_in_earlier_sessions;
    tl_session *trace; // NULL when only snapshots are wanted.
    tl_capture_entry entry;
    size_t modules_noted;
    const char *names_path;
    int64_t names_size; // Of the latest rundown. The trace will end with about as much.

    tl_sampler *sampler; // NULL unless the kernel takes the samples.
    tl_capture_entry samples_entry;
    tl_request_streams requests;
} tl_streams;

// Checks the request, before any process is touched.
bool tl_plan_streams(tl_arena *arena, const tl_record_options *options, tl_streams *streams);
bool tl_start_streams(tl_streams *streams, const tl_target *target, tl_recording *recording);
// Starts a session in place of the trace's. False, and no error, if the program does not let it.
bool tl_restart_trace(tl_streams *streams);
// Stores the names of the code that exists now, for the case that the trace never gets its own ending.
bool tl_take_names(tl_diag *diag, tl_streams *streams);
// Updates the status and notes new modules. False when the streams have ended, or can no longer be stored.
bool tl_poll_streams(tl_streams *streams, tl_record_status *status);
bool tl_stop_streams(tl_streams *streams, tl_record_status *status);
