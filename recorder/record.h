// Records a process, attached to or launched, until something ends the recording.
#pragma once

#include "model/ending.h"
#include "recorder/flight/options.h"
#include "recorder/snapshot.h"

typedef enum {
    TL_STOP_NONE,
    TL_STOP_EXIT,
    TL_STOP_DURATION,
    TL_STOP_SIGNAL,
    TL_STOP_MAX_SIZE,
    TL_STOP_ERROR,
} tl_stop_reason;

// As in the manifest: "exit", "max_size".
const char *tl_stop_reason_name(tl_stop_reason reason);

typedef enum {
    TL_SAMPLER_AUTO, // The kernel's where it is allowed.
    TL_SAMPLER_KERNEL,
    TL_SAMPLER_RUNTIME,
} tl_sampler_choice;

typedef struct {
    tl_target target;
    int64_t elapsed, bytes;
    uint64_t heap_bytes; // 0 when not known yet.
    uint64_t lost_events, lost_samples;
    bool uses_kernel_sampler;
    size_t snapshots, snapshot_attempts;
    int64_t kept; // Of a flight recording that has stopped: how much of the time it still holds.
    size_t saves;
    tl_stop_reason stop;
    tl_process_end end;
    bool was_told_to_stop; // By a signal, even if that came after the program had ended.
    // Of a launched command. Both are -1 while it runs; then one is not, unless its keeper was killed.
    int exit_code, exit_signal;
    const char *exit_signal_name;

} tl_record_status;

typedef enum {
    TL_RECORD_STARTED,
    TL_RECORD_RUNNING,     // Several times a second.
    TL_RECORD_AWAITS_EXIT, // The recording has stopped, and the launched command runs on.
} tl_record_phase;

// Called on the caller's thread. The streams keep flowing meanwhile.
typedef struct {
    void *context;
    void (*on_status)(void *context, tl_record_phase phase, const tl_record_status *status);
    // False, with an error in the diag, ends the recording.
    bool (*on_snapshot)(void *context, const tl_taken_snapshot *snapshot);
    // May be NULL. `folder` is the span's, or for TL_SAVE_OVER_CAP that of all spans.
    void (*on_save)(void *context, tl_save_news news, const tl_firing *firing, const char *folder);
} tl_record_observer;

// Times are in nanoseconds, and 0 is "no limit" or "never".
typedef struct {
    const tl_process *process; // NULL launches the command.
    tl_string_array command;
    bool exact_frames;
    bool children; // Also record the further .NET processes under it.
    bool wait;     // Let the command finish when a limit ends the recording, instead of sending it SIGTERM.

    bool cpu, alloc, requests;
    tl_sampler_choice sampler;
    unsigned rate;               // Of the kernel's sampler, per second.
    bool keeps_rate;             // It was asked for, so it is not lowered to spare the program.
    tl_provider_array providers; // Beside our own.
    int64_t heap_every;
    tl_snapshot_limits snapshot;
    int64_t duration, max_size, timeout;
    int64_t start_timeout; // For the command to start a .NET program, unless it builds one first.
    tl_flight_options flight;
    tl_recording_options recording;
    tl_record_observer observer;
} tl_record_options;

// Takes SIGINT, SIGTERM and SIGHUP as the order to stop while it runs, so call it before there are threads.
bool tl_record(tl_arena *arena, const tl_record_options *options, tl_record_status *status);
