#include "recorder/launch/keeper.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LONGEST_TMPDIR = 70 // A socket's path holds 107 bytes.
};

static char *make_folder(tl_arena *arena) {
    const char *parents[] = {getenv("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < TL_COUNT_OF(parents); i++) {
        const char *parent = parents[i];
        if (!parent || parent[0] != '/' || strlen(parent) > LONGEST_TMPDIR || strpbrk(parent, ",;")) continue;
        char *folder = tl_format(arena, "%s/tracelift-XXXXXX", parent);
        if (folder && mkdtemp(folder)) return folder;
    }
    tl_fail_errno(arena->diag, "make a folder in", "/tmp");
    return NULL;
}

// Open to all, because the command may change its user. All that a stranger can get is "go on".
static bool open_port(tl_arena *arena, tl_port *port) {
    if (!(port->folder = make_folder(arena)) || !(port->path = tl_format(arena, "%s/port", port->folder)))
        return false;
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", port->path);
    port->listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return (port->listener >= 0 && bind(port->listener, (struct sockaddr *)&address, sizeof address) == 0 &&
            listen(port->listener, SOMAXCONN) == 0 && chmod(port->path, 0666) == 0 &&
            chmod(port->folder, 0711) == 0) ||
           tl_fail_errno(arena->diag, "listen on", port->path);
}

bool tl_start_launch(tl_arena *arena, const tl_launch_plan *plan, tl_launch *launch) {
    *launch = (tl_launch){.channel = -1, .status = -1};
    tl_port port = {.listener = -1};
    int ends[2] = {-1, -1};
    bool ok = open_port(arena, &port) && ((socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 &&
                                           (launch->keeper = fork()) >= 0) ||
                                          tl_fail_errno(arena->diag, "start", plan->command.items[0]));
    if (ok && launch->keeper == 0) {
        close(ends[0]);
        tl_run_keeper(plan, &port, ends[1]);
        _exit(0);
    }
    if (!ok) tl_remove_port(&port);
    if (port.listener >= 0) close(port.listener);
    if (ends[1] >= 0) close(ends[1]);
    launch->channel = ends[0];
    return ok;
}

void tl_poll_launch(tl_launch *launch) {
    while (launch->channel >= 0) {
        tl_note note;
        ssize_t size = recv(launch->channel, &note, sizeof note, MSG_DONTWAIT);
        if (size < 0 && errno == ECONNRESET) continue; // The keeper left a note unread; its own still follow.
        if (size < 0) return;
        if (size == 0) {
            launch->exited = true;
            waitpid(launch->keeper, NULL, 0);
            tl_end_launch(launch);
        } else if (note.kind == TL_NOTE_START_FAILED) {
            launch->start_error = note.value;
        } else if (note.kind == TL_NOTE_RUNTIME) {
            launch->runtime = note.value;
        } else {
            launch->exited = true;
            launch->status = note.value;
        }
    }
}

void tl_resume_launch(const tl_launch *launch) {
    tl_send_note(launch->channel, TL_NOTE_RESUME, 0);
}

void tl_signal_launch(const tl_launch *launch, int signal_number) {
    tl_send_note(launch->channel, TL_NOTE_SIGNAL, signal_number);
}

void tl_end_launch(tl_launch *launch) {
    if (launch->channel >= 0) close(launch->channel);
    launch->channel = -1;
}
