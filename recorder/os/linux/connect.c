#include "recorder/os/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int open_socket_file(const tl_process *process) {
    bool relative = process->socket[0] != '/';
    int folder = relative ? open(tl_proc_file(process->pid, "cwd").text, O_PATH | O_CLOEXEC)
                          : tl_open_process_root(process);
    if (folder < 0) return -1;
    int file = relative ? openat(folder, process->socket, O_PATH | O_CLOEXEC)
                        : tl_open_in_root(folder, process->socket, O_PATH);
    int reason = errno;
    close(folder);
    errno = reason;
    return file;
}

// Connects by way of a descriptor, because the path through /proc/PID/root may be too long for an address.
int tl_connect(const tl_process *process, int *owner) {
    int file = open_socket_file(process);
    int connection = file < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d", file);
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    bool ok = connection >= 0 && connect(connection, (struct sockaddr *)&address, sizeof address) == 0 &&
              getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
    int reason = errno;
    if (file >= 0) close(file);
    if (!ok && connection >= 0) close(connection);
    errno = reason;
    *owner = peer.pid;
    return ok ? connection : -1;
}
