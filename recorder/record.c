#include "recorder/record.h"

#include "base/units.h"
#include "recorder/launch/launch.h"
#include "recorder/streams.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define MILLISECONDS(count) ((int64_t)(count)*TL_NS_PER_MS)
#define NEVER INT64_MAX

enum {
    TICK_MS = 100,
    // The runtime does not report precompiled methods as they come into use, which in a program that has just
    // started is all the time. So its names are taken again, at ever longer intervals.
    FIRST_NAMES_MS = 250,
    NAMES_BACKOFF = 3,
    YOUNG_MS = 5000,
    COPY_EVERY_MS = 1000,
    LATE_RUNTIME_MS =
        1000 // A script may end just before the program that it started in the background begins.
};

typedef struct {
    tl_arena *arena;
    const tl_record_options *options;
    tl_record_status *status;
    tl_recording recording;
    tl_streams streams;
    tl_launch launch;
    int signals, lock;
    int signal_number; // One that has come and has not been passed on; else 0.

    int64_t start; // The times below count from here.
    int64_t names_due, snapshot_due, copy_due;
    int64_t snapshot_size;
} recorder;

const char *tl_stop_reason_name(tl_stop_reason reason) {
    static const char *const names[] = {"none", "exit", "duration", "signal", "max_size", "error"};
    return names[reason];
}

static void report(const recorder *run, tl_record_phase phase) {
    run->options->observer.on_status(run->options->observer.context, phase, run->status);
}

static void wait_for_news(recorder *run, int64_t ns) {
    struct pollfd watched[] = {{run->signals, POLLIN, 0}, {run->launch.channel, POLLIN, 0}};
    poll(watched, TL_COUNT_OF(watched),
         (int)(TL_MIN(TL_MAX(ns, 0), MILLISECONDS(TICK_MS)) + TL_NS_PER_MS - 1) / TL_NS_PER_MS);
    struct signalfd_siginfo info;
    if (read(run->signals, &info, sizeof info) == sizeof info) run->signal_number = (int)info.ssi_signo;
    tl_poll_launch(&run->launch);
}

static void pass_signal_on(recorder *run) {
    if (run->signal_number) tl_signal_launch(&run->launch, run->signal_number);
    run->signal_number = 0;
}

static bool await_runtime(recorder *run) {
    tl_launch *launch = &run->launch;
    const char *command = run->options->command.items[0];
    for (int late_ms = 0; !launch->runtime && launch->channel >= 0 && late_ms < LATE_RUNTIME_MS;) {
        wait_for_news(run, NEVER);
        pass_signal_on(run);
        if (launch->exited) late_ms += TICK_MS;
    }
    if (launch->runtime) return true;
    if ((errno = launch->start_error)) return tl_fail_errno(run->arena->diag, "run", command);
    return tl_fail(
        run->arena->diag, TL_ERROR_UNSUPPORTED_RUNTIME,
        "%s %s %d without starting a .NET program to record. The SDK's own tools are passed over, and so is "
        "a program with "
        "DOTNET_EnableDiagnostics=0. Give the program itself, as in `-- dotnet app.dll`, or attach with -p.",
        command, WIFEXITED(launch->status) ? "exited with status" : "was ended by signal",
        WIFEXITED(launch->status) ? WEXITSTATUS(launch->status) : WTERMSIG(launch->status));
}

static bool lock_cpu(recorder *run, const tl_process *process) {
    return !run->options->cpu || tl_try_lock_process(process, TL_LOCK_CPU, &run->lock) ||
           tl_fail(run->arena->diag, TL_ERROR_ALREADY_PROFILING,
                   "process %d (%s) is already being recorded. Stop that recording first; `tracelift "
                   "snapshot` works beside it.",
                   process->pid, process->name);
}

// Leaves a launched runtime waiting.
static bool connect_target(recorder *run, const sigset_t *original_mask) {
    const tl_record_options *options = run->options;
    tl_process process = options->process ? *options->process : (tl_process){0};
    if (options->process && !lock_cpu(run, &process)) return false;
    if (!tl_open_recording(run->arena, &options->recording, false, &run->recording)) return false;
    if (!options->process) {
        tl_launch_plan plan = {options->command, options->exact_frames, *original_mask};
        if (!tl_start_launch(run->arena, &plan, &run->launch) || !await_runtime(run) ||
            !tl_find_process(run->arena, run->launch.runtime, &process) || !lock_cpu(run, &process))
            return false;
    }
    return tl_greet_target(run->arena, &process, options->timeout, &run->status->target);
}

static bool begin(recorder *run) {
    const tl_record_options *options = run->options;
    bool launched = !options->process;
    if (!tl_begin_recording(&run->recording, &run->status->target) ||
        !tl_set_in_manifest(&run->recording, "settings", "{sb sb sb sb sb sI}", "launched", launched, "cpu",
                            options->cpu, "alloc", options->alloc, "exact_frames", options->exact_frames,
                            "sources", !options->recording.no_sources, "heap_every_ms",
                            (long long)(options->heap_every / TL_NS_PER_MS)) ||
        !tl_start_streams(&run->streams, &run->status->target, &run->recording))
        return false;
    run->names_due = launched ? MILLISECONDS(FIRST_NAMES_MS) : 0;
    run->snapshot_due = !options->heap_every ? NEVER : launched ? options->heap_every : 0;
    if (launched) report(run, TL_RECORD_STARTED);
    tl_resume_launch(&run->launch);
    run->start = tl_monotonic_ns();
    return true;
}

// A step that failed ends the recording only when nothing else is being recorded, or nothing can be stored.
static void absorb(recorder *run, tl_diag *step, const char *code, const char *consequence) {
    bool is_the_targets = step->error == TL_ERROR_ATTACH_FAILED || step->error == TL_ERROR_LIMIT_EXCEEDED;
    if (is_the_targets && run->streams.trace)
        tl_warn(run->arena->diag, code, "%s: %s", consequence, step->message);
    else if (!tl_ok(step) && step->error != TL_ERROR_PROCESS_NOT_FOUND)
        tl_fail(run->arena->diag, step->error, "%s", step->message);
    tl_diag_free(step);
}

static void take_names(recorder *run) {
    tl_diag step = {0};
    tl_take_names(&step, &run->streams);
    absorb(run, &step, "NAMES_NOT_TAKEN", "methods may have no names if the program is killed");
    int64_t now = tl_monotonic_ns() - run->start,
            age = MILLISECONDS(tl_process_age_ms(&run->status->target.process));
    bool began_young = !run->options->process || age - now < MILLISECONDS(YOUNG_MS);
    run->names_due = began_young ? now + TL_MAX(age * NAMES_BACKOFF, MILLISECONDS(FIRST_NAMES_MS)) : NEVER;
    run->copy_due = 0;
}

static void take_snapshot(recorder *run) {
    const tl_record_options *options = run->options;
    tl_diag step = {0};
    tl_arena scratch = tl_arena_new(&step);
    tl_taken_snapshot snapshot;
    int64_t size_before = tl_recording_size(&run->recording);
    run->status->snapshot_attempts++;
    if (tl_take_snapshot(&scratch, &run->status->target, &run->recording, options->heap_buffer_size,
                         &snapshot)) {
        run->status->snapshots++;
        run->status->heap_bytes = snapshot.bytes;
        if (tl_copy_program_files(&run->recording))
            options->observer.on_snapshot(options->observer.context, &snapshot);
    }
    run->snapshot_size = tl_recording_size(&run->recording) - size_before;
    // However long it took, the program gets time to run before the next.
    int64_t earliest = tl_monotonic_ns() - run->start + options->heap_every / 2;
    run->snapshot_due = step.error == TL_ERROR_LIMIT_EXCEEDED
                            ? NEVER
                            : TL_MAX(run->snapshot_due + options->heap_every, earliest);
    absorb(run, &step, "SNAPSHOT_FAILED",
           run->snapshot_due == NEVER ? "no further heap snapshots were taken" : "a heap snapshot failed");
    tl_arena_free(&scratch);
}

static tl_stop_reason look(recorder *run) {
    tl_record_status *status = run->status;
    status->elapsed = tl_monotonic_ns() - run->start;
    status->bytes = tl_recording_size(&run->recording);
    bool flowing = tl_poll_streams(&run->streams, status);
    int64_t coming =
        run->streams.names_size + (status->elapsed >= run->snapshot_due ? run->snapshot_size : 0);
    if (!tl_ok(run->arena->diag)) return TL_STOP_ERROR;
    if (run->signal_number) return TL_STOP_SIGNAL;
    if (!flowing || !tl_process_state(&status->target.process)) return TL_STOP_EXIT;
    return run->options->max_size && status->bytes + coming >= run->options->max_size ? TL_STOP_MAX_SIZE
                                                                                      : TL_STOP_NONE;
}

static tl_stop_reason follow(recorder *run) {
    int64_t end = run->options->duration ? run->options->duration : NEVER;
    // "Started" promises that a kill would leave a readable recording.
    if (run->options->process) {
        take_names(run);
        if (tl_ok(run->arena->diag) && tl_copy_program_files(&run->recording)) report(run, TL_RECORD_STARTED);
    }
    tl_stop_reason reason = TL_STOP_NONE;
    while (!(reason = look(run))) {
        int64_t now = run->status->elapsed, next = TL_MIN(TL_MIN(run->names_due, run->snapshot_due), end);
        report(run, TL_RECORD_RUNNING);
        if (now >= run->copy_due && run->recording.modules_copied < run->recording.modules.count) {
            tl_copy_program_files(&run->recording);
            run->copy_due = now + MILLISECONDS(COPY_EVERY_MS);
        }
        if (run->snapshot_due <= TL_MIN(now, end))
            take_snapshot(run);
        else if (now >= end)
            return TL_STOP_DURATION;
        else if (now >= run->names_due)
            take_names(run);
        wait_for_news(run, next - now);
    }
    return reason;
}

// A limit ends the command, which gets the timeout to go. After a failure of ours it is left in peace.
static void await_exit(recorder *run) {
    tl_record_status *status = run->status;
    tl_launch *launch = &run->launch;
    bool at_limit = status->stop == TL_STOP_DURATION || status->stop == TL_STOP_MAX_SIZE;
    if (at_limit && !run->options->wait && !run->signal_number) run->signal_number = SIGTERM;
    tl_resume_launch(launch);
    int64_t deadline = NEVER;
    for (bool told = status->stop == TL_STOP_EXIT; !launch->exited && tl_monotonic_ns() < deadline;
         told = true) {
        if (run->signal_number && deadline == NEVER) deadline = tl_monotonic_ns() + run->options->timeout;
        if (!told && deadline == NEVER) report(run, TL_RECORD_AWAITS_EXIT);
        pass_signal_on(run);
        wait_for_news(run, NEVER);
    }
    status->left_running = !launch->exited;
    if (launch->status >= 0 && WIFEXITED(launch->status)) status->exit_code = WEXITSTATUS(launch->status);
    if (launch->status >= 0 && WIFSIGNALED(launch->status)) status->exit_signal = WTERMSIG(launch->status);
}

static bool note_end(recorder *run) {
    const tl_record_status *status = run->status;
    const char *reason = tl_stop_reason_name(status->stop);
    long long duration_ms = status->elapsed / TL_NS_PER_MS;
    bool signalled = status->exit_signal >= 0;
    if (!signalled && status->exit_code < 0)
        return tl_set_in_manifest(&run->recording, "end", "{ss sI}", "reason", reason, "duration_ms",
                                  duration_ms);
    return tl_set_in_manifest(&run->recording, "end", "{ss sI si}", "reason", reason, "duration_ms",
                              duration_ms, signalled ? "exit_signal" : "exit_code",
                              signalled ? status->exit_signal : status->exit_code);
}

static bool record_with(recorder *run, const sigset_t *original_mask) {
    tl_diag *diag = run->arena->diag;
    tl_record_status *status = run->status;
    if (connect_target(run, original_mask) && begin(run)) status->stop = follow(run);
    if (tl_stop_streams(&run->streams, status) && tl_ok(diag)) tl_copy_program_files(&run->recording);
    if (!tl_ok(diag)) status->stop = TL_STOP_ERROR;
    if (run->launch.keeper > 0) await_exit(run);
    if (!tl_ok(diag) || !note_end(run)) return false;
    status->bytes = tl_recording_size(&run->recording);
    if (run->streams.providers.count || status->snapshots) return true;
    return tl_fail(diag, status->stop == TL_STOP_EXIT ? TL_ERROR_PROCESS_NOT_FOUND : TL_ERROR_NO_DATA,
                   "%s before the first heap snapshot, so nothing was recorded. Shorten --heap-every.",
                   status->stop == TL_STOP_EXIT ? "the program exited" : "the recording stopped");
}

bool tl_record(tl_arena *arena, const tl_record_options *options, tl_record_status *status) {
    *status = (tl_record_status){.exit_code = -1, .exit_signal = -1};
    recorder run = {.arena = arena,
                    .options = options,
                    .status = status,
                    .recording = {.descriptor = -1, .root = -1},
                    .launch = {.channel = -1},
                    .lock = -1};
    if (!tl_plan_streams(arena, options, &run.streams)) return false;
    sigset_t stoppers, original_mask;
    struct sigaction hangup;
    sigemptyset(&stoppers);
    sigaddset(&stoppers, SIGINT);
    sigaddset(&stoppers, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaddset(&stoppers, SIGHUP); // Not under nohup.
    run.signals = signalfd(-1, &stoppers, SFD_CLOEXEC | SFD_NONBLOCK);
    if (run.signals < 0) return tl_fail_errno(arena->diag, "watch for", "signals");
    sigprocmask(SIG_BLOCK, &stoppers, &original_mask);

    bool ok = record_with(&run, &original_mask);

    tl_close_recording(&run.recording);
    if (run.lock >= 0) close(run.lock);
    wait_for_news(&run, 0); // A signal that came while we were stopping has had its effect.
    tl_end_launch(&run.launch);
    close(run.signals);
    sigprocmask(SIG_SETMASK, &original_mask, NULL);
    return ok;
}
