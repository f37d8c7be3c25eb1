#include "recorder/launch/port.h"

#include "recorder/process/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_NAME "port"

enum {
    LONGEST_TMPDIR = 70, // A socket's path holds 107 bytes.
    // Open to all, because the command may change its user. All that a stranger can get is "go on".
    FOLDER_MODE = 0711,
    SOCKET_MODE = 0666
};

static char *make_folder(tl_arena *arena) {
    const char *parents[] = {getenv("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < TL_COUNT_OF(parents); i++) {
        const char *parent = parents[i];
        if (!parent || parent[0] != '/' || strlen(parent) > LONGEST_TMPDIR || strpbrk(parent, ",;")) continue;
        char *folder = tl_format(arena, "%s/tracelift-XXXXXX", parent);
        if (folder && mkdtemp(folder) && chmod(folder, FOLDER_MODE) == 0) return folder;
    }
    tl_fail_errno(arena->diag, "make a folder in", "/tmp");
    return NULL;
}

static void close_keeping_errno(int descriptor) {
    int reason = errno;
    if (descriptor >= 0) close(descriptor);
    errno = reason;
}

// The folder may be another user's to change, so no link is followed.
static int open_port_folder(const tl_port *port, int parent) {
    return openat(parent, tl_base_name(port->folder), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

static int listen_in(const tl_port *port, int parent) {
    int folder = open_port_folder(port, parent);
    int listener = folder < 0 ? -1 : socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/" SOCKET_NAME, folder);
    mode_t mask = umask(0777 & ~SOCKET_MODE);
    bool ok = listener >= 0 && bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
              listen(listener, SOMAXCONN) == 0;
    umask(mask);
    close_keeping_errno(folder);
    if (!ok) close_keeping_errno(listener);
    return ok ? listener : -1;
}

static void remove_file(const tl_port *port, int parent) {
    int folder = open_port_folder(port, parent);
    if (folder >= 0) unlinkat(folder, SOCKET_NAME, 0);
    if (folder >= 0) close(folder);
    unlinkat(parent, tl_base_name(port->folder), AT_REMOVEDIR);
}

// Takes over the descriptor of the parent folder.
static bool add_file(tl_arena *arena, tl_port *port, int parent) {
    int listener = parent >= 0 && TL_RESERVE(arena, &port->files, 1) ? listen_in(port, parent) : -1;
    if (listener >= 0) return TL_PUSH(arena, &port->files, (tl_port_file){listener, parent});
    int reason = errno;
    unlinkat(parent, tl_base_name(port->folder), AT_REMOVEDIR);
    if (parent >= 0) close(parent);
    errno = reason;
    return false;
}

// Makes the port's folder, and those above it, under a root. Returns the descriptor of its parent, or -1.
static int make_folders(const tl_port *port, int root) {
    char path[sizeof(struct sockaddr_un)];
    snprintf(path, sizeof path, "%s", port->folder);
    mode_t mask = umask(0);
    int parent = -1;
    for (char *slash = path; slash;) {
        char *name = slash + 1;
        close_keeping_errno(parent);
        *slash = '\0';
        parent = tl_open_in_root(root, *path ? path : "/.", O_PATH | O_DIRECTORY);
        *slash = '/';
        if ((slash = strchr(name, '/'))) *slash = '\0';
        if (parent < 0 || !*name || mkdirat(parent, name, FOLDER_MODE) == 0 || errno == EEXIST) continue;
        close_keeping_errno(parent);
        parent = -1;
        break;
    }
    umask(mask);
    return parent;
}

bool tl_extend_port(tl_arena *arena, tl_port *port, int pid) {
    int root = open(tl_proc_file(pid, "root").text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    bool ok = root >= 0 && add_file(arena, port, make_folders(port, root));
    close_keeping_errno(root);
    return ok;
}

bool tl_open_port(tl_arena *arena, tl_port *port) {
    *port = (tl_port){.folder = make_folder(arena)};
    if (!port->folder || !(port->path = tl_format(arena, "%s/" SOCKET_NAME, port->folder))) return false;
    return tl_extend_port(arena, port, getpid()) || tl_fail_errno(arena->diag, "listen on", port->path);
}

static bool sees_port(const tl_port *port, int pid) {
    int root = open(tl_proc_file(pid, "root").text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0) return true; // It has ended, or is closed to us.
    int file = tl_open_in_root(root, port->path, O_PATH);
    close(root);
    if (file >= 0) close(file);
    return file >= 0;
}

static bool has_text(const char *bytes, size_t size, const char *text) {
    return bytes && memmem(bytes, size, text, strlen(text));
}

bool tl_misses_port(tl_diag *diag, const tl_port *port, int pid) {
    if (sees_port(port, pid)) return false;
    tl_arena scratch = tl_arena_new(diag);
    size_t size = 0;
    const char *environment = tl_read_kernel_file(&scratch, tl_proc_file(pid, "environ").text, &size);
    bool waits = has_text(environment, size, port->path) &&
                 !has_text(environment, size, "_EnableDiagnostics=0") &&
                 !has_text(environment, size, "_EnableDiagnostics_IPC=0") &&
                 tl_maps_show_dotnet(tl_read_kernel_file(&scratch, tl_proc_file(pid, "maps").text, NULL));
    tl_arena_free(&scratch);
    return waits;
}

void tl_remove_port(const tl_port *port) {
    TL_EACH(const tl_port_file, file, &port->files) {
        remove_file(port, file->parent);
    }
}

void tl_close_port(const tl_port *port) {
    TL_EACH(const tl_port_file, file, &port->files) {
        close(file->listener);
        close(file->parent);
    }
}
