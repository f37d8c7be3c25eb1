#include "dotnet/versions.h"
#include "readers/input/segments.h"
#include "recorder/flight/folder_tree.h"
#include "recorder/flight/state.h"

#include <stdatomic.h>

static bool note_settings(const tl_recording *recording, const tl_flight_options *options) {
    return tl_set_in_manifest(recording, "format_version", "i", TL_FLIGHT_RECORDING_VERSION) &&
           tl_set_in_manifest(recording, "flight", "{sI sI}", "keep_ms",
                              (long long)(options->keep_time / TL_NS_PER_MS), "keep_bytes",
                              (long long)options->keep_size);
}

static bool find_folders(const tl_recorder *recorder, tl_flight *flight) {
    tl_arena *arena = recorder->arena;
    const tl_recording *recording = &recorder->recording;
    const char *saves = flight->options->saves_folder;
    return (flight->trace_folder = tl_recording_path(arena, recording, TL_TRACE_SEGMENTS)) &&
           (flight->samples_folder = tl_recording_path(arena, recording, TL_SAMPLE_SEGMENTS)) &&
           (flight->saves_folder = saves ? saves : tl_recording_path(arena, recording, TL_SAVES_FOLDER));
}

static bool listen_to_trace(tl_recorder *recorder, tl_flight *flight) {
    if (!recorder->streams.providers.count) return true;
    if (!(flight->trace = tl_new_trace_segments(recorder->arena->diag, flight->trace_folder, 1)))
        return false;
    recorder->streams.listener =
        (tl_session_listener){tl_trace_tap(flight->trace), tl_watching_consumer(&flight->watch)};
    return true;
}

bool tl_begin_flight(tl_recorder *recorder) {
    const tl_flight_options *options = &recorder->options->flight;
    tl_arena *arena = recorder->arena;
    if (!tl_is_flight(options)) return true;
    tl_flight *flight = TL_NEW(arena, tl_flight, 1);
    if (!flight) return false;
    flight->options = options;
    flight->triggers = (tl_triggers){.arena = arena, .rules = &options->rules};
    flight->probe = tl_new_probe(arena, &recorder->status->target.process);
    if (!TL_PUSH(arena, &flight->segments, (tl_kept_segment){1, tl_os_monotonic_ns(), 0}) ||
        !find_folders(recorder, flight) ||
        !tl_begin_event_watch(arena->diag, &options->rules, &flight->watch))
        return false;
    flight->saving.last_saved =
        options->last_saved ? options->last_saved : TL_NEW(arena, int64_t, TL_MOST_RULES);
    recorder->flight = flight;
    return flight->saving.last_saved && note_settings(&recorder->recording, options) &&
           listen_to_trace(recorder, flight);
}

// The new session begins a segment. False, and no error, if the program does not let it start.
static bool replace_session(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    int64_t now = tl_os_monotonic_ns();
    if (now < flight->next_resumption) return false;
    flight->next_resumption = now + TL_NS_PER_SECOND;
    tl_force_cut(recorder);
    tl_expect_next_session(flight->trace, TL_LAST(&flight->segments).number + 1, now);
    if (!tl_restart_trace(&recorder->streams)) {
        tl_keep_last_session(flight->trace);
        return false;
    }
    if (!tl_begin_segment(recorder, now)) return false;
    flight->is_trace_cut_due = false;
    return true;
}

// Further providers rule out any change: an event source may take the old session's end for the end of both.
static bool must_stay(const tl_record_options *options, tl_leaking_kind kind) {
    return kind == TL_OTHER_EVENTS || options->requests || options->providers.count ||
           (kind == TL_EXCEPTION_EVENTS && tl_has_trigger(&options->flight.rules, TL_TRIGGER_EXCEPTION));
}

static void turn_off(tl_recorder *recorder, tl_leaking_kind kind) {
    tl_diag *diag = recorder->arena->diag;
    uint64_t *keywords = &recorder->streams.providers.items[0].keywords, before = *keywords;
    *keywords &= ~tl_leaking_kinds[kind].keywords;
    if (*keywords == before) return;
    if (!replace_session(recorder))
        *keywords = before;
    else if (kind == TL_WAIT_EVENTS)
        TL_WARN(diag, lock_events_off, recorder->status->elapsed);
    else
        TL_WARN(diag, exception_events_off, recorder->status->elapsed);
}

static void limit_thread_leak(tl_recorder *recorder) {
    const tl_target *target = &recorder->status->target;
    tl_flight *flight = recorder->flight;
    tl_proc_stat stat;
    if (!flight->trace || !tl_leaks_ended_threads(target->major) ||
        !tl_read_proc_stat(target->process.pid, &stat))
        return;
    for (tl_leaking_kind kind = 0; kind < TL_LEAKING_KIND_COUNT; kind++) {
        int64_t new_senders = atomic_exchange(&flight->watch.new_senders[kind], 0);
        if (!tl_leaks_too_much(&flight->thread_leaks[kind], kind, new_senders, stat.threads,
                               tl_os_monotonic_ns()))
            continue;
        if (must_stay(recorder->options, kind))
            TL_WARN(recorder->arena->diag, program_grows);
        else
            turn_off(recorder, kind);
    }
}

void tl_tend_flight(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    if (!flight || (flight->trace && !tl_check_trace_segments(recorder->arena->diag, flight->trace))) return;
    tl_check_triggers(recorder, tl_os_monotonic_ns());
    tl_rotate_segments(recorder, tl_os_monotonic_ns());
    limit_thread_leak(recorder);
}

void tl_end_disturbance(tl_recorder *recorder, int64_t start, bool is_snapshot) {
    if (recorder->flight)
        tl_excuse_disturbance(&recorder->flight->triggers,
                              (tl_disturbance){start, tl_os_monotonic_ns(), is_snapshot});
}

bool tl_take_trigger_signal(tl_recorder *recorder, int signal_number) {
    if (!tl_is_trigger_signal(&recorder->options->flight, signal_number)) return false;
    if (recorder->flight) tl_check_signal(&recorder->flight->triggers, signal_number, tl_os_monotonic_ns());
    return true;
}

// The relay breaks a session off when we stay stopped, so that the program is not held up.
static bool was_broken_off(const tl_recorder *recorder) {
    tl_session_progress progress = tl_session_peek(recorder->streams.trace);
    return progress.ended && !progress.complete && !progress.failed;
}

bool tl_resume_flight(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    if (!flight || !flight->trace || !tl_ok(recorder->arena->diag) || !was_broken_off(recorder) ||
        !replace_session(recorder))
        return false;
    tl_forget_open_work(&flight->triggers);
    TL_WARN(recorder->arena->diag, session_interrupted);
    tl_renew_names(recorder);
    return true;
}

int64_t tl_flight_size(const tl_recorder *recorder) {
    int64_t bytes = 0;
    if (!recorder->flight) return 0;
    TL_EACH(const tl_kept_segment, segment, &recorder->flight->segments) bytes += segment->bytes;
    return bytes;
}

void tl_end_flight_streams(tl_recorder *recorder) {
    tl_flight *flight = recorder->flight;
    if (!flight) return;
    if (flight->trace)
        tl_end_trace_segments(recorder->arena->diag, flight->trace, recorder->streams.entry.complete);
    flight->trace = NULL;
    tl_measure_segments(recorder);
    int64_t dropped = TL_MAX(flight->segments.items[0].start - recorder->start, 0);
    recorder->status->kept = recorder->status->elapsed - dropped;
    if (recorder->start) return;
    tl_remove_tree(recorder->arena->diag, flight->trace_folder);
    tl_remove_tree(recorder->arena->diag, flight->samples_folder);
}

void tl_end_flight(tl_recorder *recorder) {
    if (!recorder->flight) return;
    tl_finish_saving(recorder);
    tl_thin_kept_snapshots(recorder);
    tl_end_event_watch(&recorder->flight->watch);
    recorder->flight = NULL;
}
