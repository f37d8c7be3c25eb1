#include "recorder/launch/keeper.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

bool tl_start_launch(tl_arena *arena, const tl_launch_plan *plan, tl_launch *launch) {
    *launch = (tl_launch){.arena = arena, .channel = -1, .status = -1};
    tl_port port;
    int ends[2] = {-1, -1};
    bool ok =
        tl_open_port(arena, &port) && ((socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0 &&
                                        (launch->keeper = fork()) >= 0) ||
                                       tl_fail_errno(arena->diag, "start", plan->command.items[0]));
    if (ok && launch->keeper == 0) {
        close(ends[0]);
        tl_run_keeper(plan, arena, &port, ends[1]);
        _exit(0);
    }
    if (!ok) tl_remove_port(&port);
    tl_close_port(&port);
    if (ends[1] >= 0) close(ends[1]);
    launch->channel = ends[0];
    launch->port_folder = port.folder;
    return ok;
}

static void take_note(tl_launch *launch, const tl_note *note) {
    switch (note->kind) {
    case TL_NOTE_START_FAILED: launch->start_error = note->value; break;
    case TL_NOTE_BUILDING: launch->is_building = true; break;
    case TL_NOTE_RUNTIME: launch->runtime = note->value; break;
    case TL_NOTE_OTHER_RUNTIME: (void)TL_PUSH(launch->arena, &launch->others, note->runtime); break;
    case TL_NOTE_STUCK_RUNTIME:
        launch->stuck = note->runtime;
        launch->stuck_error = note->value;
        break;
    default: launch->exited = true; launch->status = note->value;
    }
}

void tl_poll_launch(tl_launch *launch) {
    while (launch->channel >= 0 && !launch->keeper_has_ended) {
        tl_note note;
        ssize_t size = recv(launch->channel, &note, sizeof note, MSG_DONTWAIT);
        if (size < 0 && errno == ECONNRESET) continue; // The keeper left a note unread; its own still follow.
        if (size < 0) return;
        if (size > 0) {
            take_note(launch, &note);
            continue;
        }
        launch->exited = launch->keeper_has_ended = true;
        waitpid(launch->keeper, NULL, 0);
    }
}

void tl_resume_runtime(const tl_launch *launch, int pid) {
    tl_send_note(launch->channel, (tl_note){.kind = TL_NOTE_RESUME, .value = pid});
}

void tl_signal_launch(const tl_launch *launch, int signal_number) {
    tl_send_note(launch->channel, (tl_note){.kind = TL_NOTE_SIGNAL, .value = signal_number});
}

void tl_end_launch(tl_launch *launch) {
    if (launch->channel >= 0) close(launch->channel);
    launch->channel = -1;
}
