#include "recorder/kernel/waits.h"

#include "base/os/time.h"
#include "base/units.h"
#include "model/frame_marks.h"
#include "recorder/kernel/blocked_threads.h"

enum {
    READING_PATIENCE = 4 * TL_NS_PER_MS,
    TIME_PER_READ = TL_NS_PER_MS, // So at most a thousand threads are read in a second.
    LONGEST_UNWRITTEN = 10 * (int64_t)TL_NS_PER_SECOND / TL_NS_PER_MS, // In milliseconds.
};

typedef enum {
    UNKNOWN, // It has not switched since we began to watch.
    RUNNING,
    READY,
    BLOCKED,
} thread_state;

typedef struct {
    tl_u64_array frames;
    int64_t time; // When the thread had them.
} timed_stack;

struct tl_watched_thread {
    uint32_t id;
    thread_state state;
    int64_t since;
    timed_stack stack, next_stack; // The kernel gives a stack just before its switch.
    bool was_read;
    int64_t times_blocked; // When the records were paused.
};

static bool is_paused(const tl_wait_watch *watch) {
    return watch->switches.records.is_paused;
}

static tl_watched_thread *find_thread(const tl_wait_watch *watch, uint32_t id) {
    uint32_t number = tl_map_get(&watch->thread_by_id, id);
    return number == TL_NONE ? NULL : &watch->threads.items[number];
}

static tl_watched_thread *add_thread(tl_wait_watch *watch, uint32_t id, thread_state state, int64_t time) {
    tl_watched_thread thread = {id, state, time, .times_blocked = -1};
    bool ok = TL_PUSH(watch->arena, &watch->threads, thread) &&
              tl_map_put(watch->arena, &watch->thread_by_id, id, (uint32_t)watch->threads.count - 1);
    return ok ? &TL_LAST(&watch->threads) : NULL;
}

// The map cannot forget one key, so it is built again once most of its keys are of ended threads.
static void remove_thread(tl_wait_watch *watch, tl_watched_thread *thread) {
    uint32_t id = thread->id;
    TL_RELEASE(watch->arena, &thread->stack.frames);
    TL_RELEASE(watch->arena, &thread->next_stack.frames);
    *thread = watch->threads.items[--watch->threads.count];
    tl_map_put(watch->arena, &watch->thread_by_id, thread->id, (uint32_t)(thread - watch->threads.items));
    tl_map_put(watch->arena, &watch->thread_by_id, id, TL_NONE);
    if (watch->thread_by_id.count < 2 * watch->threads.count + 1024) return;
    tl_map_release(watch->arena, &watch->thread_by_id);
    for (uint32_t i = 0; i < watch->threads.count; i++)
        tl_map_put(watch->arena, &watch->thread_by_id, watch->threads.items[i].id, i);
}

static void enter_state(tl_watched_thread *thread, thread_state state, int64_t time) {
    thread->state = state;
    thread->since = TL_MAX(thread->since, time);
    thread->stack.frames.count = 0;
    thread->was_read = false;
}

// A stack that was read after the span's end is of something else.
static void write_span(tl_wait_watch *watch, tl_watched_thread *thread, tl_off_cpu_kind kind, int64_t end) {
    if (end <= thread->since) return;
    tl_u64_array frames = thread->stack.frames;
    if (kind == TL_OFF_CPU_UNWATCHED || thread->stack.time > end) frames.count = 0;
    tl_write_off_cpu(watch->file, watch->index_in_file(watch->guide.context, thread->id), kind,
                     (tl_time_span){thread->since, end}, &frames);
    thread->since = end;
}

static void write_state(tl_wait_watch *watch, tl_watched_thread *thread, int64_t end) {
    if (thread->state != RUNNING)
        write_span(watch, thread, thread->state == READY ? TL_OFF_CPU_READY : TL_OFF_CPU_BLOCKED, end);
}

static void write_unwatched(tl_wait_watch *watch, tl_watched_thread *thread, int64_t end) {
    write_state(watch, thread, watch->paused_at);
    thread->since = TL_MAX(thread->since, watch->paused_at);
    write_span(watch, thread, TL_OFF_CPU_UNWATCHED, end);
    enter_state(thread, UNKNOWN, end);
}

static void keep_stack(tl_wait_watch *watch, timed_stack *kept, int64_t time) {
    kept->frames.count = 0;
    if (!TL_RESERVE(watch->arena, &kept->frames, watch->stack.depth)) return;
    memcpy(kept->frames.items, watch->stack.frames, watch->stack.depth * sizeof *watch->stack.frames);
    kept->frames.count = watch->stack.depth;
    kept->time = time;
}

static void take_stacks_up_to(tl_wait_watch *watch, int64_t time) {
    const tl_rings *rings = &watch->switches.stack_rings;
    for (; watch->stacks_taken < rings->records.count; watch->stacks_taken++) {
        const tl_kernel_record *record = &rings->records.items[watch->stacks_taken];
        if (record->time > time) return;
        tl_watched_thread *thread = record->kind == TL_KERNEL_SAMPLE ? find_thread(watch, record->tid) : NULL;
        if (!thread) continue;
        tl_unwind(&record->sample.state, watch->guide, &watch->stack);
        keep_stack(watch, &thread->next_stack, record->time);
    }
}

// Where a record was lost, the next one does not fit the state, and the time between them is not known.
static void switch_out(tl_wait_watch *watch, tl_watched_thread *thread, const tl_kernel_record *record) {
    watch->switch_count++;
    if (thread->state == READY || thread->state == BLOCKED) {
        // A thread that began while we did may report twice.
        if (record->time - thread->since < TL_NS_PER_MS / 10) return;
        write_span(watch, thread, TL_OFF_CPU_UNWATCHED, record->time);
    }
    timed_stack stack = thread->next_stack;
    bool has_stack = stack.time >= thread->since && stack.time <= record->time;
    enter_state(thread, record->was_preempted ? READY : BLOCKED, record->time);
    if (!has_stack) return;
    thread->next_stack = thread->stack;
    thread->stack = stack;
}

static void switch_in(tl_wait_watch *watch, tl_watched_thread *thread, int64_t time) {
    write_state(watch, thread, time);
    enter_state(thread, RUNNING, time);
}

static void end_thread(tl_wait_watch *watch, tl_watched_thread *thread, int64_t time) {
    if (is_paused(watch) && time > watch->paused_at) write_unwatched(watch, thread, time);
    remove_thread(watch, thread);
}

void tl_watch_record(tl_wait_watch *watch, const tl_kernel_record *record) {
    if (!watch->switches.records.is_open) return;
    take_stacks_up_to(watch, record->time);
    tl_watched_thread *thread = find_thread(watch, record->tid);
    bool is_switch = record->kind == TL_KERNEL_SWITCH_OUT || record->kind == TL_KERNEL_SWITCH_IN;
    if (!thread && (is_switch || record->kind == TL_KERNEL_THREAD_START))
        thread = add_thread(watch, record->tid, is_switch ? UNKNOWN : READY, record->time);
    if (!thread) return;
    if (record->kind == TL_KERNEL_SWITCH_OUT) switch_out(watch, thread, record);
    if (record->kind == TL_KERNEL_SWITCH_IN) switch_in(watch, thread, record->time);
    if (record->kind == TL_KERNEL_THREAD_EXIT) end_thread(watch, thread, record->time);
}

void tl_begin_wait_round(tl_wait_watch *watch) {
    watch->stacks_taken = 0;
    if (watch->switches.stacks.is_open) tl_read_rings(&watch->switches.stack_rings);
}

static void read_thread(tl_wait_watch *watch, tl_watched_thread *thread) {
    thread->was_read = true;
    if (thread->state == UNKNOWN && tl_thread_is_runnable(watch->space->pid, thread->id))
        thread->state = RUNNING;
    else if (watch->can_read_threads &&
             tl_unwind_blocked_thread(watch->space, watch->guide, thread->id, &watch->stack))
        keep_stack(watch, &thread->stack, tl_os_monotonic_ns());
}

static bool has_whole_stack(const tl_watched_thread *thread) {
    return thread->stack.frames.count && TL_LAST(&thread->stack.frames) != TL_CUT_MARK;
}

// A long wait is also written in pieces, so that a recording that is cut off has most of it.
static void look_at_threads(tl_wait_watch *watch, int64_t now) {
    watch->reading_time = TL_MAX(watch->reading_time, now - TL_NS_PER_SECOND);
    TL_EACH(tl_watched_thread, thread, &watch->threads) {
        if (thread->state != BLOCKED && thread->state != UNKNOWN) continue;
        if (!has_whole_stack(thread) && !thread->was_read && watch->reading_time < now) {
            watch->reading_time += TIME_PER_READ;
            read_thread(watch, thread);
        }
        if ((now - thread->since) / TL_NS_PER_MS > LONGEST_UNWRITTEN)
            write_state(watch, thread, now - TL_NS_PER_SECOND);
    }
}

static void note_pause(tl_wait_watch *watch) {
    watch->paused_at = tl_os_monotonic_ns();
    TL_EACH(tl_watched_thread, thread, &watch->threads) {
        bool is_blocked = !tl_thread_is_runnable(watch->space->pid, thread->id);
        thread->times_blocked = is_blocked ? tl_times_blocked(watch->space->pid, thread->id) : -1;
    }
}

// A thread that slept through the pause is still in the same wait.
static void account_for_pause(tl_wait_watch *watch, int64_t now) {
    TL_EACH(tl_watched_thread, thread, &watch->threads) {
        bool has_slept = (thread->state == BLOCKED || thread->state == UNKNOWN) &&
                         thread->times_blocked >= 0 &&
                         thread->times_blocked == tl_times_blocked(watch->space->pid, thread->id) &&
                         !tl_thread_is_runnable(watch->space->pid, thread->id);
        if (!has_slept) write_unwatched(watch, thread, now);
    }
}

void tl_end_wait_round(tl_wait_watch *watch) {
    tl_switches *switches = &watch->switches;
    if (!switches->records.is_open) return;
    take_stacks_up_to(watch, INT64_MAX);
    if (switches->stacks.is_open) tl_release_records(&switches->stack_rings);
    bool was_paused = is_paused(watch);
    int64_t drained = tl_os_monotonic_ns();
    tl_charge_switches(switches, watch->switch_count);
    watch->switch_count = 0;
    if (is_paused(watch) && !was_paused) note_pause(watch);
    if (!is_paused(watch) && was_paused) account_for_pause(watch, tl_os_monotonic_ns());
    if (!is_paused(watch) && !was_paused) look_at_threads(watch, drained);
}

void tl_write_open_waits(tl_wait_watch *watch) {
    int64_t now = tl_os_monotonic_ns();
    if (is_paused(watch)) account_for_pause(watch, now);
    TL_EACH(tl_watched_thread, thread, &watch->threads) {
        if (thread->state != UNKNOWN || thread->was_read) write_state(watch, thread, now);
    }
}

static void describe_stack(const tl_wait_watch *watch, const tl_u64_array *frames) {
    for (size_t i = 0; i < frames->count; i++)
        watch->guide.describe(watch->guide.context, frames->items[i], i > 0);
}

void tl_describe_held_stacks(tl_wait_watch *watch) {
    TL_EACH(const tl_watched_thread, thread, &watch->threads) {
        describe_stack(watch, &thread->stack.frames);
        describe_stack(watch, &thread->next_stack.frames);
    }
}

void tl_begin_wait_watch(tl_wait_watch *watch, tl_timers *timers) {
    tl_open_switches(timers, &watch->switches);
    if (!watch->switches.records.is_open) return;
    watch->can_read_threads = tl_can_read_blocked_threads(timers->rings.pid);
    int64_t now = tl_os_monotonic_ns();
    TL_EACH(const uint32_t, id, &watch->switches.records.events.first_threads) {
        add_thread(watch, *id, UNKNOWN, now);
    }
}

bool tl_sees_wait_stacks(const tl_wait_watch *watch) {
    return watch->switches.stacks.is_open || watch->can_read_threads;
}

int64_t tl_wait_watch_patience(const tl_wait_watch *watch, int64_t timers_patience) {
    bool must_read = watch->can_read_threads && !tl_is_reporting(&watch->switches.stacks);
    return must_read && !is_paused(watch) && !watch->switches.timers->is_sparse
               ? TL_MIN(timers_patience, READING_PATIENCE)
               : timers_patience;
}

void tl_close_wait_watch(tl_wait_watch *watch) {
    tl_close_switches(&watch->switches);
}
