#include "recorder/launch/keeper.h"

#include "base/map.h"
#include "base/os/time.h"
#include "base/units.h"
#include "recorder/launch/runtimes.h"
#include "recorder/process/helper.h"
#include "recorder/process/process.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    CANNOT_RUN_STATUS = 127,
    // How often to look for a runtime that cannot see the port: until the first has come, and after that.
    EAGER_SEARCH_MS = 200,
    SEARCH_MS = 2000
};

// The first of the watched descriptors. The rest are listeners, and connections from runtimes.
enum {
    CHANNEL,
    CHILDREN,
    FIXED_COUNT
};

typedef struct {
    int pid, connection;
    int64_t deadline;
} held_runtime;

typedef struct {
    tl_arena *arena;
    const tl_launch_plan *plan;
    tl_port *port;
    tl_runtime_filter filter;
    TL_ARRAY(struct pollfd) watched;
    tl_map greeted;              // By cookie.
    TL_ARRAY(held_runtime) held; // They wait for the recorder.
    tl_map stuck;                // By process id.
    int command;                 // 0 once it has exited.
    tl_process chosen;           // The runtime offered to the recorder.
    int64_t searched;
} keeper_state;

bool tl_send_note(int channel, tl_note note) {
    return channel >= 0 && send(channel, &note, sizeof note, MSG_NOSIGNAL | MSG_DONTWAIT) > 0;
}

static int channel_of(const keeper_state *keeper) {
    return keeper->watched.items[CHANNEL].fd;
}

static bool tell(const keeper_state *keeper, tl_note_kind kind, int value) {
    return tl_send_note(channel_of(keeper), (tl_note){.kind = kind, .value = value});
}

static bool tell_of_runtime(const keeper_state *keeper, tl_note_kind kind, int value, int pid) {
    return tl_send_note(channel_of(keeper),
                        (tl_note){kind, value, tl_name_runtime(keeper->arena->diag, pid)});
}

static void become_command(keeper_state *keeper, const tl_launch_plan *plan) {
    char **words = TL_NEW(keeper->arena, char *, plan->command.count + 1);
    if (words && tl_set_launch_variables(keeper->arena, plan, keeper->port->path)) {
        memcpy(words, plan->command.items, plan->command.count * sizeof *words);
        tl_restore_blocked_signals(&plan->signals);
        execvp(words[0], words);
    }
    tell(keeper, TL_NOTE_START_FAILED, errno);
    _exit(CANNOT_RUN_STATUS);
}

static bool is_descendant(int pid) {
    tl_proc_stat stat;
    while (pid > 1 && pid != getpid() && tl_read_proc_stat(pid, &stat)) pid = stat.parent;
    return pid == getpid();
}

// True if the runtime is to wait for the recorder.
static bool offer(keeper_state *keeper, int pid) {
    tl_proc_stat stat;
    if (channel_of(keeper) < 0 || !is_descendant(pid) || !tl_read_proc_stat(pid, &stat)) return false;
    if (tl_is_passed_over(keeper->arena->diag, keeper->plan, &keeper->filter, pid)) {
        if (!keeper->chosen.pid) tell(keeper, TL_NOTE_BUILDING, 0);
        return false;
    }
    if (keeper->chosen.pid)
        return tell_of_runtime(keeper, TL_NOTE_OTHER_RUNTIME, 0, pid) && keeper->plan->holds_others;
    keeper->chosen = (tl_process){.pid = pid, .start_ticks = stat.start_ticks};
    return tell(keeper, TL_NOTE_RUNTIME, pid);
}

static void hold_or_resume(keeper_state *keeper, int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    int64_t deadline = keeper->chosen.pid ? tl_os_monotonic_ns() + TL_LONGEST_HOLD : INT64_MAX;
    if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !offer(keeper, peer.pid) ||
        !TL_PUSH(keeper->arena, &keeper->held, (held_runtime){peer.pid, connection, deadline}))
        tl_send_resume(connection);
}

static void release(keeper_state *keeper, held_runtime *runtime) {
    tl_send_resume(runtime->connection);
    *runtime = keeper->held.items[--keeper->held.count];
}

// A runtime connects again after each command. That connection is left open, or it would keep trying.
// False when the connection has served its purpose.
static bool serve(keeper_state *keeper, int connection) {
    uint64_t cookie = 0;
    if (!tl_read_greeting(connection, &cookie)) return false;
    if (tl_map_get(&keeper->greeted, cookie) != TL_NONE) return true;
    tl_map_put(keeper->arena, &keeper->greeted, cookie, 0);
    hold_or_resume(keeper, connection);
    return true;
}

static void pass_on(const keeper_state *keeper, int signal_number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    if (sigtimedwait(&one, NULL, &(struct timespec){0}) == signal_number) return; // The whole group got it.
    // A stuck runtime has run none of the program, and as the first process of a container it ignores the
    // rest.
    bool is_stuck = tl_map_get(&keeper->stuck, (uint64_t)keeper->chosen.pid) != TL_NONE;
    if (keeper->chosen.pid && tl_process_state(&keeper->chosen))
        kill(keeper->chosen.pid, is_stuck ? SIGKILL : signal_number);
    if (keeper->command && keeper->command != keeper->chosen.pid) kill(keeper->command, signal_number);
}

static void hear_recorder(keeper_state *keeper) {
    tl_note note = {0};
    bool has_gone = recv(channel_of(keeper), &note, sizeof note, 0) <= 0;
    if (has_gone) {
        close(channel_of(keeper));
        keeper->watched.items[CHANNEL].fd = -1;
    }
    if (note.kind == TL_NOTE_SIGNAL) pass_on(keeper, note.value);
    for (size_t i = keeper->held.count; i-- > 0;)
        if (has_gone || (note.kind == TL_NOTE_RESUME && note.value == keeper->held.items[i].pid))
            release(keeper, &keeper->held.items[i]);
}

// False when no descendant is left.
static bool reap(keeper_state *keeper) {
    struct signalfd_siginfo info;
    if (read(keeper->watched.items[CHILDREN].fd, &info, sizeof info) < 0) return true;
    int status = 0, command_status = -1, pid = 0;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
        if (pid == keeper->command) command_status = status;
    if (pid < 0) tl_remove_port(keeper->port);
    if (command_status >= 0) {
        keeper->command = 0;
        tell(keeper, TL_NOTE_EXITED, command_status);
    }
    return pid == 0;
}

static bool watch(keeper_state *keeper, int descriptor) {
    return descriptor >= 0 &&
           TL_PUSH(keeper->arena, &keeper->watched, (struct pollfd){descriptor, POLLIN, 0});
}

// A runtime keeps trying to connect. If it is the first and cannot be reached, the recorder gives up and has
// it ended.
static void reach(keeper_state *keeper, int pid) {
    tl_proc_stat stat;
    if (tl_extend_port(keeper->arena, keeper->port, pid)) {
        watch(keeper, TL_LAST(&keeper->port->files).listener);
    } else if (tl_map_get(&keeper->stuck, (uint64_t)pid) == TL_NONE) {
        tell_of_runtime(keeper, TL_NOTE_STUCK_RUNTIME, errno, pid);
        tl_map_put(keeper->arena, &keeper->stuck, (uint64_t)pid, 0);
        if (!keeper->chosen.pid && tl_read_proc_stat(pid, &stat))
            keeper->chosen = (tl_process){.pid = pid, .start_ticks = stat.start_ticks};
    }
}

// A descendant may have a /tmp of its own, as under bwrap or unshare.
static void search_descendants(keeper_state *keeper) {
    tl_arena scratch = tl_arena_new(keeper->arena->diag);
    tl_u32_array pids = tl_list_descendants(&scratch, getpid());
    TL_EACH(const uint32_t, pid, &pids) {
        if (tl_misses_port(scratch.diag, keeper->port, (int)*pid)) reach(keeper, (int)*pid);
    }
    tl_arena_free(&scratch);
}

static bool is_listener(const keeper_state *keeper, int descriptor) {
    TL_EACH(const tl_port_file, file, &keeper->port->files) {
        if (file->listener == descriptor) return true;
    }
    return false;
}

static void hear_socket(keeper_state *keeper, size_t index) {
    int descriptor = keeper->watched.items[index].fd;
    if (is_listener(keeper, descriptor)) {
        watch(keeper, accept4(descriptor, NULL, NULL, SOCK_NONBLOCK));
        return;
    }
    if (serve(keeper, descriptor)) return;
    for (size_t i = keeper->held.count; i-- > 0;)
        if (keeper->held.items[i].connection == descriptor) release(keeper, &keeper->held.items[i]);
    close(descriptor);
    keeper->watched.items[index] = keeper->watched.items[--keeper->watched.count];
}

static bool step(keeper_state *keeper) {
    int interval_ms = keeper->chosen.pid ? SEARCH_MS : EAGER_SEARCH_MS;
    if (poll(keeper->watched.items, keeper->watched.count, interval_ms) < 0) return errno == EINTR;
    for (size_t i = keeper->watched.count; i-- > FIXED_COUNT;)
        if (keeper->watched.items[i].revents) hear_socket(keeper, i);
    if (keeper->watched.items[CHANNEL].revents) hear_recorder(keeper);
    for (size_t i = keeper->held.count; i-- > 0;)
        if (tl_os_monotonic_ns() > keeper->held.items[i].deadline) release(keeper, &keeper->held.items[i]);
    if (tl_os_monotonic_ns() - keeper->searched >= (int64_t)interval_ms * TL_NS_PER_MS) {
        search_descendants(keeper);
        keeper->searched = tl_os_monotonic_ns();
    }
    return !keeper->watched.items[CHILDREN].revents || reap(keeper);
}

static int watch_children(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    prctl(PR_SET_CHILD_SUBREAPER, 1); // Orphans become our children, so that we know when the last has gone.
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

void tl_run_keeper(const tl_launch_plan *plan, tl_arena *arena, tl_port *port, int channel) {
    keeper_state keeper = {.arena = arena, .plan = plan, .port = port, .searched = tl_os_monotonic_ns()};
    tl_become_helper("dotnet-keeper");
    struct sigaction on_child;
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &on_child);
    const int kept[] = {channel, watch_children(), port->files.items[0].listener,
                        port->files.items[0].parent};
    bool running = watch(&keeper, kept[0]) && watch(&keeper, kept[1]) && watch(&keeper, kept[2]) &&
                   (keeper.command = fork()) >= 0;
    if (running && !keeper.command) {
        sigaction(SIGCHLD, &on_child, NULL);
        become_command(&keeper, plan);
    }
    if (!running) tl_send_note(channel, (tl_note){.kind = TL_NOTE_START_FAILED, .value = errno});
    tl_close_descriptors_except(kept, TL_COUNT_OF(kept));
    while (running) running = step(&keeper);
    tl_remove_port(port);
}
