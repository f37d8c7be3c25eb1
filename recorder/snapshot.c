#include "recorder/snapshot.h"

#include "base/units.h"
#include "readers/heap/scan.h"
#include "recorder/collecting.h"
#include "recorder/ipc/session.h"
#include "recorder/os/lock.h"
#include "recorder/process/exit_watch.h"
#include "recorder/process/memory.h"
#include "recorder/process/monitor.h"
#include "recorder/recording/type_tables.h"

#define MB ((int64_t)1 << 20)

enum {
    // The densest heap, of 24-byte objects with one reference each, takes 44 bytes an object to report.
    WALK_BYTES_PER_HEAP_BYTE = 2,
    SLACK_MB = 64,
    TRIAL_BUFFER_MB = 4,
    BULK_EVENT_SIZE = 64 << 10,
    SPARED_PERCENT = 75,   // Of the free memory.
    OVERHEAD_PERCENT = 10, // The runtime's buffers do not fill to the brim.
    // Far slower than any walk, so that only a runtime that is stuck runs out of time.
    WORK_NS_PER_HEAP_BYTE = 200,
    ATTEMPTS = 3,
    CROWDED_ATTEMPTS = 10,
    CROWDED_WAIT_SECONDS = 45,           // Once the walks are broken off, waiting costs the program nothing.
    CROWDED_INTERVAL = 5 * TL_NS_PER_MS, // Between the program's own collections.
    STARVING_INTERVAL = TL_NS_PER_MS,
    RETRY_MS = 300
};

typedef struct {
    tl_diag *diag;
    const tl_target *target;
    tl_recording *recording;
    tl_snapshot_limits options;
    int64_t work;
    int64_t pause;   // Of all collections so far.
    bool is_crowded; // The program collects so often that our collection may have to wait for its turn.
} heap_walker;

typedef struct {
    tl_session_progress progress;
    int64_t start, end; // Of the walk itself.
} walk_result;

static bool is_whole(const tl_session_progress *progress) {
    return progress->complete && !progress->lost_events && progress->objects;
}

// The runtime needs a thread to run between two collections, both to begin ours and to break the walks off.
// On one CPU that may never happen, and the program would then do nothing but walk its heap.
static bool rules_out_starving(const heap_walker *walker, int64_t interval) {
    const tl_process *process = &walker->target->process;
    return interval >= STARVING_INTERVAL || walker->options.insist || !tl_has_one_cpu(process) ||
           TL_FAIL(walker->diag, collects_too_often_on_one_cpu, process->pid);
}

// A short session of the runtime's provider without the type keyword does three things. The first one makes
// the tracer create its own few thousand objects, which would otherwise show as growth between two snapshots.
// It makes the runtime forget which types it has named, which it otherwise remembers beside a CPU session.
// And it tells whether the program has code that can be unloaded, and how often it collects.
static bool prepare(heap_walker *walker) {
    tl_provider_config provider = {.name = TL_RUNTIME_PROVIDER,
                                   .keywords = TL_KEYWORD_GC | TL_KEYWORD_LOADER,
                                   .level = TL_LEVEL_INFORMATIONAL};
    tl_session_config config = {&provider, 1, TL_SMALL_BUFFER_MB, .rundown = TL_RUNDOWN_MODULES};
    int64_t start = tl_os_monotonic_ns();
    tl_session *session =
        tl_start_session(walker->diag, walker->target, &config, (tl_session_plan){.work = walker->work});
    if (!session) return false;
    bool ok = tl_stop_session(walker->diag, session);
    tl_session_progress seen = tl_session_peek(session);
    if (!tl_close_session(walker->diag, session, true) || !ok) return false;
    int64_t interval =
        seen.collections ? (tl_os_monotonic_ns() - start) / (int64_t)seen.collections : INT64_MAX;
    walker->is_crowded |= interval < CROWDED_INTERVAL;
    if (!rules_out_starving(walker, interval)) return false;
    return (!seen.collectible_assemblies && !seen.unloaded_assemblies) ||
           tl_finish_unloading(walker->diag, walker->target, walker->work, walker->options.insist,
                               &walker->pause);
}

// Until our collection has its turn, the runtime walks the heap after each of the program's own, and answers
// no request. So for a crowded program the walk has a session apart, which can be broken off. Before .NET 10
// that would not stop the walks. A NULL path only measures.
static bool walk(heap_walker *walker, int64_t buffer_mb, const char *path, walk_result *result) {
    if (!prepare(walker)) return false;
    bool is_apart = walker->is_crowded && !tl_collects_at_stop(walker->target->major);
    uint64_t keywords = TL_KEYWORD_GC | TL_KEYWORD_HEAP_DUMP | TL_KEYWORD_TYPE | TL_KEYWORD_TYPE_NAMES;
    tl_provider_config provider = {TL_RUNTIME_PROVIDER,
                                   is_apart ? keywords : keywords | TL_KEYWORD_HEAP_COLLECT,
                                   .level = TL_LEVEL_VERBOSE};
    tl_session_config config = {&provider, 1, (uint32_t)buffer_mb,
                                .rundown = path ? TL_RUNDOWN_MODULES : TL_RUNDOWN_NONE};
    tl_session_plan plan = {path ? TL_STORE_COMPRESSED : TL_STORE_NOWHERE, path, walker->work,
                            .collects = !is_apart, .ends_repeated_walks = is_apart};
    result->start = tl_os_monotonic_ns();
    tl_session *session = tl_start_session(walker->diag, walker->target, &config, plan);
    if (!session) return false;
    tl_session_progress apart = {0};
    int64_t patience = walker->work + (int64_t)CROWDED_WAIT_SECONDS * TL_NS_PER_SECOND;
    bool ok = !is_apart || tl_collect(walker->diag, walker->target, patience, 0, &apart);
    result->end = tl_os_monotonic_ns();
    ok = ok && tl_stop_session(walker->diag, session);
    result->progress = tl_session_peek(session);
    int64_t work = apart.start_work + result->progress.start_work + result->progress.stop_work;
    walker->pause += result->progress.broken_off_after ? result->progress.broken_off_after : work;
    for (size_t i = 0; ok && i < result->progress.modules; i++)
        ok = tl_note_module(walker->recording, tl_session_module(session, i));
    for (size_t i = 0; ok && path && is_whole(&result->progress) && i < result->progress.modules; i++)
        tl_store_type_table(walker->recording, tl_session_module(session, i));
    return tl_close_session(walker->diag, session, ok && is_whole(&result->progress)) && ok;
}

// Sequence numbers count the events that did not fit, and nearly all of a walk's events are full.
static int64_t needed_mb(const tl_session_progress *progress) {
    int64_t bytes = (int64_t)(progress->bytes + progress->lost_events * BULK_EVENT_SIZE);
    return (bytes + bytes * OVERHEAD_PERCENT / 100) / MB + 1;
}

static bool refuse(const heap_walker *walker, int64_t needed, const char *obstacle, int64_t room) {
    int pid = walker->target->process.pid;
    if (needed > TL_LARGEST_BUFFER_MB) return TL_FAIL(walker->diag, snapshot_too_large, pid, needed * MB);
    return TL_FAIL(walker->diag, snapshot_does_not_fit, needed * MB, pid, obstacle, room,
                   needed + needed / 4 + 1);
}

// The buffer is only a limit. Where even the densest heap would fit, nothing more needs to be known.
// Otherwise a walk into a small buffer measures the real need, without endangering the process.
static bool choose_buffer(heap_walker *walker, tl_memory memory, int64_t *buffer_mb) {
    static const char *const obstacles[] = {
        [TL_LIMITED_BY_MACHINE] = "the machine can spare only",
        [TL_LIMITED_BY_CGROUP] = "its control group can spare only",
        [TL_LIMITED_BY_CAUTION] =
            "its memory limit cannot be read from here, which makes it safe to take only"};
    if (memory.limiter == TL_LIMITED_BY_CAUTION)
        TL_WARN(walker->diag, memory_limit_unknown, walker->target->process.pid);
    int64_t spared = TL_MIN(memory.free / MB * SPARED_PERCENT / 100, TL_LARGEST_BUFFER_MB);
    *buffer_mb = spared;
    if (memory.used / MB * WALK_BYTES_PER_HEAP_BYTE + SLACK_MB <= spared) return true;
    walk_result trial;
    if (!walk(walker, TL_MAX(TL_MIN(spared, TRIAL_BUFFER_MB), 1), NULL, &trial)) return false;
    int64_t needed = needed_mb(&trial.progress);
    return needed <= spared || refuse(walker, needed, obstacles[memory.limiter], spared * MB);
}

static bool take_whole(heap_walker *walker, const char *path, walk_result *result) {
    tl_memory memory = tl_measure_memory(walker->diag, TL_KERNEL_FOLDERS, walker->target->process.pid);
    walker->work = memory.used * WORK_NS_PER_HEAP_BYTE;
    int64_t buffer_mb = (walker->options.buffer_size + MB - 1) / MB;
    if (!buffer_mb && !choose_buffer(walker, memory, &buffer_mb)) return false;
    // A runtime that is still starting up does not walk its heap.
    for (int attempt = 0; attempt < (result->progress.broken_off_after ? CROWDED_ATTEMPTS : ATTEMPTS);
         attempt++) {
        if (attempt) tl_os_sleep_ms(RETRY_MS);
        if (!walk(walker, buffer_mb, path, result)) return false;
        if (is_whole(&result->progress)) return true;
        if (result->progress.broken_off_after) continue;
        bool filled_buffer = (int64_t)result->progress.bytes > buffer_mb * MB / 2;
        if (result->progress.lost_events && filled_buffer)
            return refuse(walker, TL_MAX(needed_mb(&result->progress), buffer_mb + 1),
                          "events were lost from one of", buffer_mb * MB);
    }
    if (result->progress.broken_off_after)
        return TL_FAIL(walker->diag, collects_too_often, walker->target->process.pid);
    if (result->progress.lost_events)
        return tl_fail(walker->diag, TL_ERROR_ATTACH_FAILED,
                       "process %d lost events in %d heap walks although the buffer had room, so none was "
                       "stored. It may be short of memory, or have a command line of over 32,000 characters.",
                       walker->target->process.pid, ATTEMPTS);
    return tl_fail(walker->diag, TL_ERROR_ATTACH_FAILED,
                   "process %d did not report its heap. It may be starting or exiting; try again.",
                   walker->target->process.pid);
}

// A session that starts or stops during another's walk would set off a second walk inside that one.
static bool take_turn(tl_diag *diag, const tl_target *target, int *lock) {
    int64_t work =
        tl_measure_memory(diag, TL_KERNEL_FOLDERS, target->process.pid).used * WORK_NS_PER_HEAP_BYTE;
    for (int64_t slices = 0; !tl_try_lock_process(&target->process, TL_LOCK_HEAP, lock);) {
        tl_os_sleep_ms(TL_WAIT_SLICE_MS);
        if (!tl_keep_waiting(diag, target, work, &slices)) return false;
    }
    return true;
}

// The program's own collections add walks of their own, and the snapshot is just one of them.
static bool count_one_walk(tl_arena *arena, tl_taken_snapshot *snapshot) {
    tl_snapshot last = {.objects = (int64_t)snapshot->objects, .bytes = (int64_t)snapshot->bytes};
    bool ok = tl_count_last_walk(arena->diag, snapshot->path, &last);
    snapshot->objects = (uint64_t)last.objects;
    snapshot->bytes = (uint64_t)last.bytes;
    return ok;
}

static bool add_snapshot(tl_arena *arena, heap_walker *walker, tl_taken_snapshot *snapshot) {
    tl_recording *recording = walker->recording;
    tl_capture_entry entry = {.file = tl_next_snapshot_file(arena, recording),
                              .kind = "heap",
                              .complete = true,
                              .session_start_clock_ns = tl_os_monotonic_ns()};
    const char *path = tl_recording_path(arena, recording, entry.file);
    walk_result result = {0};
    if (!path || !take_whole(walker, path, &result)) return false;
    entry.session_end_clock_ns = tl_os_monotonic_ns();
    *snapshot = (tl_taken_snapshot){path, result.progress.objects, result.progress.object_bytes,
                                    .pause = walker->pause};
    if (result.progress.walks > 1 && !count_one_walk(arena, snapshot)) return false;
    entry.start_clock_ns = result.start;
    entry.end_clock_ns = result.end;
    entry.pause_ns = walker->pause;
    entry.objects = snapshot->objects;
    entry.object_bytes = snapshot->bytes;
    return tl_list_capture(arena->diag, recording, &entry);
}

// Replaces "has exited", which would hide that the snapshot may be to blame.
static bool report_crash(tl_diag *diag, const tl_process *process, int signal_number) {
    diag->error = TL_OK;
    if (!signal_number) return TL_FAIL(diag, ended_in_snapshot, process->pid, process->name);
    if (signal_number == TL_SIGKILL) return TL_FAIL(diag, killed_in_snapshot, process->pid, process->name);
    return TL_FAIL(diag, crashed_in_snapshot, process->pid, process->name, signal_number,
                   tl_signal_name(signal_number));
}

bool tl_take_snapshot(tl_arena *arena, const tl_target *target, tl_recording *recording,
                      tl_snapshot_limits options, tl_taken_snapshot *snapshot) {
    heap_walker walker = {.diag = arena->diag, .target = target, .recording = recording, .options = options};
    int lock = -1;
    *snapshot = (tl_taken_snapshot){0};
    if (!take_turn(arena->diag, target, &lock)) return false;
    tl_exit_watch exit = tl_watch_exit(&target->process);
    bool was_alive = tl_process_state(&target->process);
    tl_sample_before_snapshot(&target->process, recording->options.folder);
    bool ok = add_snapshot(arena, &walker, snapshot);
    int status = tl_poll_exit(&exit);
    snapshot->has_ended_process =
        was_alive && !tl_process_state(&target->process) && (status < 0 || tl_crash_signal(status));
    if (snapshot->has_ended_process)
        ok = report_crash(arena->diag, &target->process, tl_crash_signal(status));
    tl_end_exit_watch(&exit);
    tl_unlock(lock);
    return ok;
}
