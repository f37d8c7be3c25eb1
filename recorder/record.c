#include "base/units.h"
#include "recorder/command.h"
#include "recorder/flight/flight.h"
#include "recorder/os/latch.h"
#include "recorder/os/lock.h"
#include "recorder/recording/inlined_names.h"

#define MILLISECONDS(count) ((int64_t)(count)*TL_NS_PER_MS)

enum {
    TICK_MS = 100,
    // The runtime does not report precompiled methods as they come into use, which in a program that has just
    // started is all the time. So its names are taken again, at ever longer intervals.
    FIRST_NAMES_MS = 250,
    NAMES_BACKOFF = 3,
    YOUNG_MS = 5000,
    COPY_EVERY_MS = 1000,
    LONGEST_EXIT_MS = 2000,
    LAST_LOOKS_MS = 20,
};

const char *tl_stop_reason_name(tl_stop_reason reason) {
    static const char *const names[] = {"none", "exit", "duration", "signal", "max_size", "error"};
    return names[reason];
}

void tl_wait_for_news(tl_recorder *recorder, int64_t ns) {
    const tl_launch *launch = &recorder->launch;
    int ms = (int)(TL_MIN(TL_MAX(ns, 0), MILLISECONDS(TICK_MS)) + TL_NS_PER_MS - 1) / TL_NS_PER_MS;
    if (!recorder->is_child) {
        int number = tl_await_signal(&recorder->signals, launch->keeper_has_ended ? -1 : launch->channel, ms);
        if (number && !tl_take_trigger_signal(recorder, number)) recorder->signal_number = number;
    } else if (tl_await_latch(recorder->stop_latch, ms) &&
               tl_process_state(&recorder->status->target.process)) {
        recorder->signal_number = SIGTERM;
    }
    tl_poll_launch(&recorder->launch);
    // Children follow the first process's choice of sampler, so they wait until that has been made.
    if (!recorder->is_child && (recorder->start || recorder->status->stop))
        tl_poll_children(&recorder->children);
}

static bool lock_cpu(tl_recorder *recorder, const tl_process *process) {
    return !recorder->options->cpu || tl_try_lock_process(process, TL_LOCK_CPU, &recorder->lock) ||
           TL_FAIL(recorder->arena->diag, already_recorded, process->pid, process->name);
}

// Leaves a launched runtime waiting.
static bool connect_target(tl_recorder *recorder) {
    const tl_record_options *options = recorder->options;
    tl_process process = options->process ? *options->process : (tl_process){0};
    if (options->process && !lock_cpu(recorder, &process)) return false;
    if (!tl_open_recording(recorder->arena, &options->recording, false, &recorder->recording)) return false;
    if (!options->process && !(tl_launch_command(recorder, &process) && lock_cpu(recorder, &process)))
        return false;
    recorder->exit = tl_watch_exit(&process);
    recorder->death = tl_watch_for_death(recorder->arena, TL_KERNEL_FOLDERS, process.pid);
    return tl_greet_target(recorder->arena, &process, options->timeout, &recorder->status->target);
}

static bool begin(tl_recorder *recorder) {
    const tl_record_options *options = recorder->options;
    const tl_target *target = &recorder->status->target;
    bool launched = recorder->streams.is_launched = recorder->holder;
    if (!tl_begin_recording(&recorder->recording, target) ||
        !tl_set_in_manifest(&recorder->recording, "settings", "{sb sb sb sb sb sb sb sI}", "launched",
                            launched, "children", options->children && !recorder->is_child, "child",
                            recorder->is_child, "cpu", options->cpu, "alloc", options->alloc, "exact_frames",
                            options->exact_frames, "sources", !options->recording.no_sources, "heap_every_ms",
                            (long long)(options->heap_every / TL_NS_PER_MS)) ||
        !tl_begin_flight(recorder) || !tl_start_streams(&recorder->streams, target, &recorder->recording) ||
        (!recorder->is_child && !tl_open_children(&recorder->children)))
        return false;
    recorder->status->uses_kernel_sampler = recorder->streams.sampler;
    recorder->monitor = tl_start_monitor(&target->process, options->recording.folder, launched);
    recorder->names_due = launched ? MILLISECONDS(FIRST_NAMES_MS) : 0;
    recorder->snapshot_due = !options->heap_every ? TL_NEVER : launched ? options->heap_every : 0;
    if (launched) tl_report_phase(recorder, TL_RECORD_STARTED);
    if (launched) tl_resume_runtime(recorder->holder, target->process.pid);
    recorder->start = tl_os_monotonic_ns();
    return true;
}

// A step that failed ends the recording only when nothing else is being recorded, or nothing can be stored.
// True if the recording goes on despite an error, which the caller then words as a warning.
static bool survives(tl_recorder *recorder, const tl_diag *step) {
    bool is_the_targets = step->error == TL_ERROR_ATTACH_FAILED || step->error == TL_ERROR_LIMIT_EXCEEDED;
    if (is_the_targets && recorder->streams.trace) return true;
    if (!tl_ok(step) && step->error != TL_ERROR_PROCESS_NOT_FOUND)
        tl_fail(recorder->arena->diag, step->error, "%s", step->message);
    return false;
}

bool tl_renew_names(tl_recorder *recorder) {
    tl_diag step = {0};
    int64_t start = tl_os_monotonic_ns();
    bool ok = tl_take_names(&step, &recorder->streams);
    tl_end_disturbance(recorder, start, false);
    if (survives(recorder, &step)) TL_WARN(recorder->arena->diag, names_not_taken, step.message);
    tl_diag_free(&step);
    return ok;
}

static void take_names(tl_recorder *recorder) {
    tl_renew_names(recorder);
    int64_t now = tl_os_monotonic_ns() - recorder->start,
            age = MILLISECONDS(tl_process_age_ms(&recorder->status->target.process));
    bool began_young = recorder->holder || age - now < MILLISECONDS(YOUNG_MS);
    recorder->names_due =
        began_young ? now + TL_MAX(age * NAMES_BACKOFF, MILLISECONDS(FIRST_NAMES_MS)) : TL_NEVER;
    recorder->copy_due = 0;
}

static void add_snapshot(tl_recorder *recorder, tl_diag *step) {
    const tl_record_options *options = recorder->options;
    tl_arena scratch = tl_arena_new(step);
    tl_taken_snapshot snapshot;
    recorder->status->snapshot_attempts++;
    int64_t start = tl_os_monotonic_ns();
    bool is_taken = tl_take_snapshot(&scratch, &recorder->status->target, &recorder->recording,
                                     options->snapshot, &snapshot);
    tl_end_disturbance(recorder, start, true);
    if (is_taken) {
        recorder->status->snapshots++;
        recorder->status->heap_bytes = snapshot.bytes;
        if (tl_copy_program_files(&recorder->recording))
            options->observer.on_snapshot(options->observer.context, &snapshot);
    }
    if (snapshot.has_ended_process) memcpy(recorder->death_in_snapshot, step->message, sizeof step->message);
    tl_arena_free(&scratch);
    for (size_t i = 0; i < step->warning_count; i++) {
        tl_message warning = tl_warning_data(&step->warnings[i]);
        tl_add_warning(recorder->arena->diag, &warning);
    }
}

void tl_add_extra_snapshot(tl_recorder *recorder) {
    tl_diag step = {0};
    add_snapshot(recorder, &step);
    if (survives(recorder, &step)) TL_WARN(recorder->arena->diag, snapshot_failed, step.message);
    tl_diag_free(&step);
}

static void take_snapshot(tl_recorder *recorder) {
    tl_diag *diag = recorder->arena->diag, step = {0};
    int64_t size_before = tl_recording_size(&recorder->recording), interval = recorder->options->heap_every;
    add_snapshot(recorder, &step);
    recorder->snapshot_size = tl_recording_size(&recorder->recording) - size_before;
    // However long it took, the program gets time to run before the next.
    int64_t earliest = tl_os_monotonic_ns() - recorder->start + interval / 2;
    bool is_last = step.error == TL_ERROR_LIMIT_EXCEEDED;
    recorder->snapshot_due = is_last ? TL_NEVER : TL_MAX(recorder->snapshot_due + interval, earliest);
    if (survives(recorder, &step))
        is_last ? TL_WARN(diag, snapshots_given_up, step.message)
                : TL_WARN(diag, snapshot_failed, step.message);
    tl_diag_free(&step);
}

static int64_t total_size(const tl_recorder *recorder) {
    return tl_recording_size(&recorder->recording) + tl_flight_size(recorder) +
           tl_size_of_children(&recorder->children);
}

static void measure(tl_recorder *recorder) {
    recorder->status->elapsed = tl_os_monotonic_ns() - recorder->start;
    recorder->status->bytes = total_size(recorder);
}

static tl_stop_reason find_reason_to_stop(tl_recorder *recorder) {
    tl_record_status *status = recorder->status;
    measure(recorder);
    bool flowing = tl_poll_streams(&recorder->streams, status);
    int64_t coming = recorder->streams.names_size +
                     (status->elapsed >= recorder->snapshot_due ? recorder->snapshot_size : 0);
    tl_poll_exit(&recorder->exit);
    if (!tl_store_warnings(&recorder->recording)) return TL_STOP_ERROR;
    if (recorder->signal_number) return TL_STOP_SIGNAL;
    if (!tl_process_state(&status->target.process) || (!flowing && !tl_resume_flight(recorder)))
        return TL_STOP_EXIT;
    tl_keep_death_watch(&recorder->death, TL_KERNEL_FOLDERS, status->elapsed);
    int64_t max_size = recorder->options->max_size;
    return max_size && status->bytes + coming >= max_size ? TL_STOP_MAX_SIZE : TL_STOP_NONE;
}

static tl_stop_reason follow(tl_recorder *recorder) {
    tl_recording *recording = &recorder->recording;
    int64_t end = recorder->options->duration ? recorder->options->duration : TL_NEVER;
    // "Started" promises that a kill would leave a readable recording.
    if (!recorder->holder) {
        take_names(recorder);
        if (tl_ok(recorder->arena->diag) && tl_copy_program_files(recording))
            tl_report_phase(recorder, TL_RECORD_STARTED);
    }
    tl_stop_reason reason = TL_STOP_NONE;
    while (!(reason = find_reason_to_stop(recorder))) {
        int64_t now = recorder->status->elapsed,
                next = TL_MIN(TL_MIN(recorder->names_due, recorder->snapshot_due), end);
        tl_report_phase(recorder, TL_RECORD_RUNNING);
        tl_tend_flight(recorder);
        if (now >= recorder->copy_due && recording->modules_copied < recording->modules.count) {
            tl_copy_program_files(recording);
            recorder->copy_due = now + MILLISECONDS(COPY_EVERY_MS);
        }
        if (recorder->snapshot_due <= TL_MIN(now, end))
            take_snapshot(recorder);
        else if (now >= end)
            return TL_STOP_DURATION;
        else if (now >= recorder->names_due)
            take_names(recorder);
        tl_wait_for_news(recorder, next - now);
    }
    return reason;
}

// A script may go on to further programs after the first.
static tl_stop_reason follow_children(tl_recorder *recorder) {
    const tl_record_options *options = recorder->options;
    const tl_record_status *status = recorder->status;
    for (; !recorder->launch.exited; tl_wait_for_news(recorder, TL_NEVER)) {
        measure(recorder);
        if (recorder->signal_number) return TL_STOP_SIGNAL;
        if (options->duration && status->elapsed >= options->duration) return TL_STOP_DURATION;
        if (options->max_size && status->bytes >= options->max_size) return TL_STOP_MAX_SIZE;
        tl_report_phase(recorder, TL_RECORD_RUNNING);
    }
    return TL_STOP_EXIT;
}

static bool note_end(tl_recorder *recorder) {
    const tl_record_status *status = recorder->status;
    const char *reason = tl_stop_reason_name(status->stop);
    long long duration_ms = status->elapsed / TL_NS_PER_MS;
    bool signalled = status->exit_signal >= 0;
    if (!signalled && status->exit_code < 0)
        return tl_set_in_manifest(&recorder->recording, "end", "{ss sI}", "reason", reason, "duration_ms",
                                  duration_ms);
    return tl_set_in_manifest(&recorder->recording, "end", "{ss sI si}", "reason", reason, "duration_ms",
                              duration_ms, signalled ? "exit_signal" : "exit_code",
                              signalled ? status->exit_signal : status->exit_code);
}

// A runtime ends its trace some time before its process ends. Before Linux 6.15, the status can be read only
// until the parent collects it.
static int await_exit_status(tl_recorder *recorder) {
    for (int waited = 0; tl_poll_exit(&recorder->exit) < 0 && waited < LONGEST_EXIT_MS; waited++) {
        if (!tl_process_state(&recorder->status->target.process))
            waited = TL_MAX(waited, LONGEST_EXIT_MS - LAST_LOOKS_MS);
        tl_os_sleep_ms(1);
    }
    return recorder->exit.status;
}

static bool note_ending(tl_recorder *recorder) {
    tl_record_status *status = recorder->status;
    int exit_status = recorder->exit.status >= 0 ? recorder->exit.status : recorder->launch.status;
    if (exit_status < 0 && tl_process_state(&status->target.process)) return true;
    const tl_process_end end = status->end =
        tl_judge_death(&recorder->death, TL_KERNEL_FOLDERS, exit_status, recorder->streams.entry.complete);
    return tl_set_in_manifest(&recorder->recording, "ending", "{ss si si sb sI}", "kind",
                              tl_ending_name(end.kind), "exit_code", end.exit_code, "signal", end.signal,
                              "crash", end.is_crash, "memory_limit", (long long)end.memory_limit);
}

static void warn_of_death(tl_recorder *recorder) {
    tl_diag *diag = recorder->arena->diag;
    int status = tl_poll_exit(&recorder->exit);
    int signal_number = tl_crash_signal(status >= 0 ? status : recorder->launch.status);
    if (*recorder->death_in_snapshot)
        TL_WARN(diag, died_in_snapshot, recorder->death_in_snapshot);
    else if (signal_number && recorder->status->stop == TL_STOP_EXIT && recorder->streams.entry.file &&
             !recorder->streams.entry.complete)
        TL_WARN(diag, program_crashed, recorder->status->target.process.name, signal_number,
                tl_signal_name(signal_number));
}

static void warn_of_gaps(tl_recorder *recorder) {
    tl_diag *diag = recorder->arena->diag;
    const tl_record_status *status = recorder->status;
    warn_of_death(recorder);
    tl_report_children(&recorder->children);
    if (status->lost_events) TL_WARN(diag, runtime_dropped_events, status->lost_events);
    if (recorder->options->heap_every && !status->snapshot_attempts)
        TL_WARN(diag, no_snapshot_was_due, status->elapsed);
    if (status->lost_samples) TL_WARN(diag, kernel_dropped_samples, status->lost_samples);
}

static bool fail_without_captures(const tl_recorder *recorder) {
    tl_diag *diag = recorder->arena->diag;
    if (*recorder->death_in_snapshot)
        return tl_fail(diag, TL_ERROR_PROCESS_NOT_FOUND, "%s", recorder->death_in_snapshot);
    return recorder->status->stop == TL_STOP_EXIT ? TL_FAIL(diag, exited_before_snapshot)
                                                  : TL_FAIL(diag, stopped_before_snapshot);
}

static bool record_with(tl_recorder *recorder) {
    tl_diag *diag = recorder->arena->diag;
    tl_record_status *status = recorder->status;
    if (connect_target(recorder) && begin(recorder)) status->stop = follow(recorder);
    bool has_exited = status->stop == TL_STOP_EXIT;
    tl_stop_monitor(recorder->monitor);
    bool has_stopped = tl_stop_streams(&recorder->streams, status);
    tl_end_flight_streams(recorder);
    if (has_exited) await_exit_status(recorder);
    if (has_stopped && tl_ok(diag) && tl_copy_program_files(&recorder->recording) && recorder->holder)
        tl_store_inlined_names(&recorder->recording);
    if (!tl_ok(diag)) status->stop = TL_STOP_ERROR;
    if (status->stop == TL_STOP_EXIT && recorder->children.is_open && recorder->launch.keeper > 0)
        status->stop = follow_children(recorder);
    tl_close_children(&recorder->children);
    if (recorder->launch.keeper > 0) tl_await_command(recorder);
    if (!tl_ok(diag) || (has_exited && !note_ending(recorder)) || !note_end(recorder)) return false;
    if (!recorder->streams.providers.count && !status->snapshots) return fail_without_captures(recorder);
    warn_of_gaps(recorder);
    tl_store_warnings(&recorder->recording);
    status->bytes = total_size(recorder);
    return tl_ok(diag);
}

static bool prepare(tl_arena *arena, const tl_record_options *options, tl_record_status *status,
                    tl_recorder *recorder) {
    *status = (tl_record_status){.exit_code = -1, .exit_signal = -1};
    *recorder =
        (tl_recorder){.arena = arena,
                      .options = options,
                      .status = status,
                      .recording = {.root = -1},
                      .launch = {.channel = -1, .status = -1},
                      .holder = options->process ? NULL : &recorder->launch,
                      .children = {arena, options, status, &recorder->recording, .launch = &recorder->launch},
                      .exit = {.descriptor = -1},
                      .lock = -1};
    return tl_plan_streams(arena, options, &recorder->streams);
}

static void release(tl_recorder *recorder) {
    tl_end_flight(recorder);
    tl_close_recording(&recorder->recording);
    tl_end_exit_watch(&recorder->exit);
    tl_unlock(recorder->lock);
}

bool tl_record_child(tl_arena *arena, const tl_record_options *options, const tl_launch *holder,
                     int stop_latch, tl_record_status *status) {
    tl_recorder recorder;
    if (!prepare(arena, options, status, &recorder)) return false;
    recorder.is_child = true;
    recorder.holder = holder;
    recorder.stop_latch = stop_latch;
    bool ok = record_with(&recorder);
    release(&recorder);
    return ok;
}

bool tl_record(tl_arena *arena, const tl_record_options *options, tl_record_status *status) {
    tl_recorder recorder;
    if (!prepare(arena, options, status, &recorder)) return false;
    if (!tl_take_signals(&recorder.signals, tl_trigger_signals(&options->flight)))
        return tl_fail_errno(arena->diag, "watch for", "signals");
    bool ok = record_with(&recorder);
    release(&recorder);
    tl_wait_for_news(&recorder, 0); // A signal that came while we were stopping has had its effect.
    status->was_told_to_stop = recorder.signal_number;
    tl_end_launch(&recorder.launch);
    tl_restore_signals(&recorder.signals);
    return ok;
}
