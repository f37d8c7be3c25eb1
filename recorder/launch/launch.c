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

void tl_poll_launch(tl_launch *launch) {
    while (launch->channel >= 0 && !launch->keeper_has_ended) {
        tl_note note;
        ssize_t size = recv(launch->channel, &note, sizeof note, MSG_DONTWAIT);
        if (size < 0 && errno == ECONNRESET) continue; // The keeper left a note unread; its own still follow.
        if (size < 0) return;
        if (size > 0) {
            tl_take_note(launch, &note);
            continue;
        }
        launch->exited = launch->keeper_has_ended = true;
        waitpid(launch->keeper, NULL, 0);
    }
}
