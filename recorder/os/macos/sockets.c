#include "base/os/file.h"
#include "recorder/os/basic/keeper.h"
#include "recorder/os/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BUFFER_SIZE = 128 << 10, // The usual 8 KB would not hold the largest request.
    // Open to all, because the command may change its user. All that a stranger can get is "go on".
    FOLDER_MODE = 0711,
    SOCKET_MODE = 0666
};

struct tl_listener {
    int socket;
    const char *path, *folder;
};

static int prepare(int connection) {
    fcntl(connection, F_SETFD, FD_CLOEXEC);
    setsockopt(connection, SOL_SOCKET, SO_SNDBUF, &(int){BUFFER_SIZE}, sizeof(int));
    return connection;
}

static int peer_of(int connection) {
    pid_t pid = 0;
    getsockopt(connection, SOL_LOCAL, LOCAL_PEERPID, &pid, &(socklen_t){sizeof pid});
    return pid;
}

// `attach` is connect() or bind().
static int open_socket(const char *path, int (*attach)(int, const struct sockaddr *, socklen_t)) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
    int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connection < 0 || attach(prepare(connection), (struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    int reason = errno;
    close(connection);
    errno = reason;
    return -1;
}

int tl_connect(const tl_process *process, int *owner) {
    int connection = open_socket(process->socket, connect);
    if (connection >= 0) *owner = peer_of(connection);
    return connection;
}

// TMPDIR is so long there that it leaves little of a socket's 103 bytes.
const char *tl_new_port_name(tl_arena *arena) {
    char folder[] = "/tmp/tracelift-XXXXXX";
    return mkdtemp(folder) && chmod(folder, FOLDER_MODE) == 0 ? tl_format(arena, "%s/port", folder) : NULL;
}

const char *tl_address_of_port(tl_arena *arena, const char *port) {
    (void)arena;
    return port;
}

tl_listener *tl_listen(tl_arena *arena, const char *port) {
    tl_listener *listener = TL_NEW(arena, tl_listener, 1);
    const char *folder = tl_copy(arena, port, tl_os_folder_length(port));
    if (!listener || !folder) return NULL;
    *listener = (tl_listener){open_socket(port, bind), port, folder};
    if (chmod(port, SOCKET_MODE) == 0 && listen(listener->socket, SOMAXCONN) == 0) return listener;
    tl_stop_listening(listener);
    return NULL;
}

int tl_accept(tl_listener *listener, int milliseconds, int *pid) {
    if (!tl_os_wait_for_input(listener->socket, milliseconds)) return -1;
    int connection = accept(listener->socket, NULL, NULL);
    if (connection >= 0) *pid = peer_of(prepare(connection));
    return connection;
}

void tl_stop_listening(tl_listener *listener) {
    close(listener->socket);
    tl_os_remove(listener->path);
    tl_os_remove_folder(listener->folder);
}
