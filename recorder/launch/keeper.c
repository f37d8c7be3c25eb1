#include "recorder/launch/keeper.h"

#include "base/map.h"
#include "recorder/ipc/request.h"
#include "recorder/process/process.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    // A runtime greets with a magic word, a cookie of its own, its process id and two spare bytes.
    GREETING_SIZE = 34,
    COOKIE_OFFSET = 8,
    CANNOT_RUN_STATUS = 127
};

// The first of the watched descriptors; the rest are connections from runtimes.
enum {
    CHANNEL,
    LISTENER,
    CHILDREN,
    FIXED_COUNT
};

typedef struct {
    tl_arena arena;
    const tl_port *port;
    TL_ARRAY(struct pollfd) watched;
    tl_map greeted;    // By cookie.
    int command;       // 0 once it has exited.
    tl_process chosen; // The runtime offered to the recorder.
    int held;          // Its connection, while it waits for the recorder.
} keeper_state;

void tl_send_note(int channel, tl_note_kind kind, int value) {
    if (channel >= 0) send(channel, &(tl_note){kind, value}, sizeof(tl_note), MSG_NOSIGNAL);
}

void tl_remove_port(const tl_port *port) {
    if (port->path) unlink(port->path);
    if (port->folder) rmdir(port->folder);
}

static void tell(const keeper_state *keeper, tl_note_kind kind, int value) {
    tl_send_note(keeper->watched.items[CHANNEL].fd, kind, value);
}

static void become_command(keeper_state *keeper, const tl_launch_plan *plan) {
    const char *others = getenv("DOTNET_DiagnosticPorts");
    const char *ports = tl_format(&keeper->arena, "%s%s%s,connect,suspend", others ? others : "",
                                  others && *others ? ";" : "", keeper->port->path);
    char **words = TL_NEW(&keeper->arena, char *, plan->command.count + 1);
    bool ready = ports && words && setenv("DOTNET_DiagnosticPorts", ports, true) == 0;
    if (ready && plan->exact_frames)
        ready = setenv("DOTNET_TieredPGO", "0", true) == 0 && setenv("DOTNET_ReadyToRun", "0", true) == 0;
    if (ready) {
        memcpy(words, plan->command.items, plan->command.count * sizeof *words);
        sigprocmask(SIG_SETMASK, &plan->signal_mask, NULL);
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

// Any folder on the way may be called "sdk". The real one has a folder for each version, with dotnet.dll.
static bool is_in_sdk(tl_arena *scratch, const char *path) {
    for (const char *at = path; (at = strstr(at, "/sdk/")); at++) {
        const char *version_end = strchr(at + strlen("/sdk/"), '/');
        const char *marker =
            version_end ? tl_format(scratch, "%.*s/dotnet.dll", (int)(version_end - path), path) : NULL;
        if (marker && access(marker, F_OK) == 0) return true;
    }
    return false;
}

// `dotnet run` and `dotnet test` start the SDK's own programs first, and only then the user's.
static bool is_build_tool(tl_diag *diag, int pid) {
    tl_arena scratch = tl_arena_new(diag);
    tl_string_array arguments = tl_read_proc_arguments(&scratch, pid);
    const char *path = tl_read_proc_executable(&scratch, pid);
    if (strcmp(tl_base_name(path), "dotnet") == 0) path = tl_hosted_assembly(&arguments);
    bool is_tool = !path || (is_in_sdk(&scratch, path) && !tl_ends_with(path, "/fsi.dll"));
    tl_arena_free(&scratch);
    return is_tool;
}

static void resume(int connection) {
    uint8_t request[TL_IPC_HEADER_SIZE];
    tl_put_ipc_header(request, TL_COMMAND_RESUME, sizeof request);
    send(connection, request, sizeof request, MSG_NOSIGNAL);
}

static bool offer(keeper_state *keeper, int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    tl_proc_stat stat;
    if (keeper->chosen.pid || keeper->watched.items[CHANNEL].fd < 0 ||
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !is_descendant(peer.pid) ||
        is_build_tool(keeper->arena.diag, peer.pid) || !tl_read_proc_stat(peer.pid, &stat))
        return false;
    keeper->chosen = (tl_process){.pid = peer.pid, .start_ticks = stat.start_ticks};
    keeper->held = connection;
    tell(keeper, TL_NOTE_RUNTIME, peer.pid);
    return true;
}

// A runtime connects again after each command. That connection is left open, or it would keep trying.
// False when the connection has served its purpose.
static bool serve(keeper_state *keeper, int connection) {
    uint8_t greeting[GREETING_SIZE];
    if (read(connection, greeting, sizeof greeting) != GREETING_SIZE ||
        memcmp(greeting, "ADVR_V1", COOKIE_OFFSET) != 0)
        return false;
    uint64_t cookie =
        tl_load_u64(greeting + COOKIE_OFFSET) ^ tl_load_u64(greeting + COOKIE_OFFSET + sizeof cookie);
    if (tl_map_get(&keeper->greeted, cookie) != TL_NONE) return true;
    tl_map_put(&keeper->arena, &keeper->greeted, cookie, 0);
    if (!offer(keeper, connection)) resume(connection);
    return true;
}

static void pass_on(const keeper_state *keeper, int signal_number) {
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, signal_number);
    if (sigtimedwait(&one, NULL, &(struct timespec){0}) == signal_number) return; // The whole group got it.
    if (keeper->chosen.pid && tl_process_state(&keeper->chosen)) kill(keeper->chosen.pid, signal_number);
    if (keeper->command && keeper->command != keeper->chosen.pid) kill(keeper->command, signal_number);
}

static void hear_recorder(keeper_state *keeper) {
    int *channel = &keeper->watched.items[CHANNEL].fd;
    tl_note note = {TL_NOTE_RESUME, 0};
    if (recv(*channel, &note, sizeof note, 0) <= 0) {
        close(*channel);
        *channel = -1;
    }
    if (note.kind == TL_NOTE_SIGNAL) {
        pass_on(keeper, note.value);
    } else if (keeper->held >= 0) {
        resume(keeper->held);
        keeper->held = -1;
    }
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
           TL_PUSH(&keeper->arena, &keeper->watched, (struct pollfd){descriptor, POLLIN, 0});
}

static bool step(keeper_state *keeper) {
    if (poll(keeper->watched.items, keeper->watched.count, -1) < 0) return errno == EINTR;
    for (size_t i = keeper->watched.count; i-- > FIXED_COUNT;) {
        struct pollfd *connection = &keeper->watched.items[i];
        if (!connection->revents || serve(keeper, connection->fd)) continue;
        if (connection->fd == keeper->held) keeper->held = -1;
        close(connection->fd);
        *connection = keeper->watched.items[--keeper->watched.count];
    }
    if (keeper->watched.items[CHANNEL].revents) hear_recorder(keeper);
    if (keeper->watched.items[LISTENER].revents)
        watch(keeper, accept4(keeper->port->listener, NULL, NULL, SOCK_NONBLOCK));
    return !keeper->watched.items[CHILDREN].revents || reap(keeper);
}

void tl_run_keeper(const tl_launch_plan *plan, const tl_port *port, int channel) {
    tl_diag diag = {0};
    keeper_state keeper = {.arena = tl_arena_new(&diag), .port = port, .held = -1};
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    prctl(PR_SET_CHILD_SUBREAPER, 1); // Orphans become our children, so that we know when the last has gone.
    prctl(PR_SET_NAME, "dotnet-keeper");
    bool running = watch(&keeper, channel) && watch(&keeper, port->listener) &&
                   watch(&keeper, signalfd(-1, &signals, SFD_CLOEXEC)) && (keeper.command = fork()) >= 0;
    if (running && !keeper.command) become_command(&keeper, plan);
    if (!running) tl_send_note(channel, TL_NOTE_START_FAILED, errno);
    // Whoever reads the command's output must not wait for us.
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (descriptor != channel && descriptor != port->listener) close(descriptor);
    while (running) running = step(&keeper);
    tl_remove_port(port);
    tl_arena_free(&keeper.arena);
}
