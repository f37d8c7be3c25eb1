#include "recorder/os/basic/keeper.h"

#include "base/map.h"
#include "base/os/time.h"
#include "recorder/launch/runtimes.h"
#include "recorder/os/connection.h"

#include <errno.h>

enum {
    // Between looks at the connections and the command: while the recorder listens, and after that.
    EAGER_TICK_MS = 10,
    TICK_MS = 100
};

typedef struct {
    int pid, connection;
    int64_t held_until; // 0 unless it waits for the recorder.
} caller;

typedef struct {
    tl_arena *arena;
    const tl_launch_plan *plan;
    tl_listener *listener;
    tl_family *family;
    int channel;
    TL_ARRAY(caller) callers;
    tl_map greeted; // By cookie.
    tl_runtime_filter filter;
    tl_process chosen; // The runtime offered to the recorder.
    bool has_told_of_exit;
} keeper_state;

static bool tell(const keeper_state *keeper, tl_note_kind kind, int value) {
    return tl_send_note(keeper->channel, (tl_note){.kind = kind, .value = value});
}

// Until when the runtime is to wait for the recorder, or 0.
static int64_t offer(keeper_state *keeper, int pid) {
    tl_diag *diag = keeper->arena->diag;
    tl_proc_stat stat;
    if (keeper->channel < 0 || !tl_is_in_family(keeper->family, pid) || !tl_read_proc_stat(pid, &stat))
        return 0;
    if (tl_is_passed_over(diag, keeper->plan, &keeper->filter, pid)) {
        if (!keeper->chosen.pid) tell(keeper, TL_NOTE_BUILDING, 0);
        return 0;
    }
    if (keeper->chosen.pid) {
        tl_note note = {TL_NOTE_OTHER_RUNTIME, 0, tl_name_runtime(diag, pid)};
        bool is_held = tl_send_note(keeper->channel, note) && keeper->plan->holds_others;
        return is_held ? tl_os_monotonic_ns() + TL_LONGEST_HOLD : 0;
    }
    keeper->chosen = (tl_process){.pid = pid, .start_ticks = stat.start_ticks};
    return tell(keeper, TL_NOTE_RUNTIME, pid) ? INT64_MAX : 0;
}

static void release(caller *runtime) {
    tl_send_resume(runtime->connection);
    runtime->held_until = 0;
}

// A runtime connects again after each command. That connection is left open, or it would keep trying.
// False when the connection has served its purpose.
static bool serve(keeper_state *keeper, caller *runtime) {
    uint64_t cookie = 0;
    if (runtime->held_until && tl_os_monotonic_ns() > runtime->held_until) release(runtime);
    if (!tl_await_bytes(runtime->connection, 0)) return true;
    if (!tl_read_greeting(runtime->connection, &cookie)) return false;
    if (tl_map_get(&keeper->greeted, cookie) != TL_NONE) return true;
    tl_map_put(keeper->arena, &keeper->greeted, cookie, 0);
    if (!(runtime->held_until = offer(keeper, runtime->pid))) release(runtime);
    return true;
}

static void hear_recorder(keeper_state *keeper) {
    tl_note note = {0};
    bool has_gone = !tl_receive_note(keeper->channel, &note);
    if (has_gone) {
        tl_disconnect(keeper->channel);
        keeper->channel = -1;
    } else if (note.kind == TL_NOTE_SIGNAL) {
        bool runs = keeper->chosen.pid && tl_process_state(&keeper->chosen);
        tl_signal_family(keeper->family, runs ? keeper->chosen.pid : 0, note.value);
    }
    TL_EACH(caller, runtime, &keeper->callers) {
        bool is_named = note.kind == TL_NOTE_RESUME && note.value == runtime->pid;
        if (runtime->held_until && (has_gone || is_named)) release(runtime);
    }
}

// False when no descendant is left.
static bool step(keeper_state *keeper) {
    caller added = {0};
    added.connection = tl_accept(keeper->listener, keeper->channel < 0 ? TICK_MS : EAGER_TICK_MS, &added.pid);
    if (added.connection >= 0 && !TL_PUSH(keeper->arena, &keeper->callers, added)) release(&added);
    for (size_t i = keeper->callers.count; i-- > 0;) {
        if (serve(keeper, &keeper->callers.items[i])) continue;
        tl_disconnect(keeper->callers.items[i].connection);
        keeper->callers.items[i] = keeper->callers.items[--keeper->callers.count];
    }
    while (keeper->channel >= 0 && tl_await_bytes(keeper->channel, 0)) hear_recorder(keeper);
    int status = keeper->has_told_of_exit ? -1 : tl_command_status(keeper->family);
    if (status >= 0) tell(keeper, TL_NOTE_EXITED, status);
    keeper->has_told_of_exit |= status >= 0;
    return !keeper->has_told_of_exit || !tl_has_family_ended(keeper->family);
}

static int await_recorder(tl_listener *listener, int recorder) {
    for (tl_proc_stat stat; tl_read_proc_stat(recorder, &stat);) {
        int pid = 0, connection = tl_accept(listener, TICK_MS, &pid);
        if (connection >= 0 && pid == recorder) return connection;
        if (connection >= 0) tl_disconnect(connection);
    }
    return -1;
}

void tl_run_basic_keeper(tl_arena *arena, const tl_launch_plan *plan, const char *port, int recorder) {
    keeper_state keeper = {.arena = arena, .plan = plan, .listener = tl_listen(arena, port)};
    if (!keeper.listener) return;
    keeper.channel = await_recorder(keeper.listener, recorder);
    if (keeper.channel >= 0 && tl_set_launch_variables(arena, plan, port))
        keeper.family = tl_start_family(arena, plan);
    if (!keeper.family) tell(&keeper, TL_NOTE_START_FAILED, errno);
    while (keeper.family && step(&keeper)) continue;
    tl_stop_listening(keeper.listener);
}
