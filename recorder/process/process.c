#include "recorder/process/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    INODE_COLUMN = 6, // In /proc/net/unix; the path follows it.
    STARTUP_POLL_MS = 20,
    EXEC_ALLOWANCE_MS = 200,
    STARTUP_ALLOWANCE_MS = 3000
};

static bool holds_socket(int pid, uint64_t inode) {
    char wanted[40], link[40];
    size_t length = (size_t)snprintf(wanted, sizeof wanted, "socket:[%llu]", (unsigned long long)inode);
    DIR *descriptors = opendir(tl_proc_file(pid, "fd").text);
    bool found = false;
    for (const struct dirent *entry; descriptors && !found && (entry = readdir(descriptors));)
        found = readlinkat(dirfd(descriptors), entry->d_name, link, sizeof link) == (ssize_t)length &&
                memcmp(link, wanted, length) == 0;
    if (descriptors) closedir(descriptors);
    return found;
}

// The kernel lists only sockets that are open, so a file that a dead process left behind is never seen.
// The name ends with the start time, unless the process's own /proc misled it: then its descriptors tell.
static const char *find_socket(tl_arena *arena, tl_arena *scratch, const tl_process *process) {
    char *table = tl_read_kernel_file(scratch, tl_proc_file(process->pid, "net/unix").text, NULL);
    const char *prefix = tl_format(scratch, "dotnet-diagnostic-%d-", process->inner_pid);
    char *rest = NULL;
    for (char *line = table && prefix ? strtok_r(table, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *name = strstr(line, prefix);
        if (!name) continue;
        for (int column = 0; column < INODE_COLUMN; column++) {
            line += strcspn(line, " ");
            line += strspn(line, " ");
        }
        char *path = NULL;
        uint64_t inode = strtoull(line, &path, 10);
        bool named_for_it = strtoull(name + strlen(prefix), NULL, 10) == process->start_ticks;
        bool inspectable = access(tl_proc_file(process->pid, "root").text, F_OK) == 0;
        if (*path && (inspectable ? holds_socket(process->pid, inode) : named_for_it))
            return tl_copy_string(arena, path + 1);
    }
    return NULL;
}

static const char *shared_runtime_version(tl_arena *arena, const char *maps) {
    static const char folder[] = "/Microsoft.NETCore.App/";
    for (const char *at = maps; at && (at = strstr(at, folder));) {
        at += strlen(folder);
        size_t length = strcspn(at, "/\n");
        if (tl_starts_with(at + length, "/libcoreclr.so")) return tl_copy(arena, at, length);
    }
    return NULL;
}

// Leaves `socket` NULL for a process that has none. False when the process is gone.
static bool describe(tl_arena *arena, int pid, tl_process *process) {
    tl_proc_stat stat;
    if (!tl_read_proc_stat(pid, &stat)) return false;
    tl_arena scratch = tl_arena_new(arena->diag);
    const char *status = tl_read_kernel_file(&scratch, tl_proc_file(pid, "status").text, NULL);
    *process = (tl_process){.pid = pid,
                            .inner_pid = (int)tl_keyed_number(status, "NSpid:", pid),
                            .start_ticks = stat.start_ticks};
    bool is_thread = tl_keyed_number(status, "Tgid:", pid) != pid;
    process->socket = find_socket(arena, &scratch, process);
    if (process->socket) {
        process->arguments = tl_read_proc_arguments(arena, pid);
        process->name = tl_name_of_process(arena, &process->arguments);
        process->version = shared_runtime_version(
            arena, tl_read_kernel_file(&scratch, tl_proc_file(pid, "maps").text, NULL));
    }
    tl_arena_free(&scratch);
    return !is_thread && tl_ok(arena->diag);
}

// The diagnostics server is a thread of its own.
bool tl_is_dotnet_process(tl_arena *arena, int pid, tl_process *process) {
    tl_proc_stat stat;
    return tl_read_proc_stat(pid, &stat) && stat.threads > 1 && describe(arena, pid, process) &&
           process->socket;
}

static int compare_processes(const void *a, const void *b) {
    return TL_COMPARE(((const tl_process *)a)->pid, ((const tl_process *)b)->pid);
}

bool tl_list_processes(tl_arena *arena, tl_process_array *processes) {
    DIR *proc = opendir("/proc");
    if (!proc) return tl_fail_errno(arena->diag, "read", "/proc");
    for (const struct dirent *entry; tl_ok(arena->diag) && (entry = readdir(proc));) {
        int pid = (int)strtol(entry->d_name, NULL, 10);
        tl_process process;
        if (pid > 0 && tl_is_dotnet_process(arena, pid, &process)) (void)TL_PUSH(arena, processes, process);
    }
    closedir(proc);
    TL_SORT(processes, compare_processes);
    return tl_ok(arena->diag);
}

int64_t tl_process_age_ms(const tl_process *process) {
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000 -
           (int64_t)process->start_ticks * 1000 / sysconf(_SC_CLK_TCK);
}

bool tl_has_one_cpu(const tl_process *process) {
    cpu_set_t allowed;
    return sched_getaffinity(process->pid, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) == 1;
}

bool tl_maps_show_dotnet(const char *maps) {
    return maps && (strstr(maps, "/libcoreclr.so") || strstr(maps, "/libhostfxr.so") ||
                    strstr(maps, "/memfd:doublemapper"));
}

// Says why a process has no socket, unless it is so young that one may yet come.
static bool may_be_starting(tl_diag *diag, const tl_process *process, int64_t waited_ms) {
    tl_arena scratch = tl_arena_new(diag);
    const char *maps = tl_read_kernel_file(&scratch, tl_proc_file(process->pid, "maps").text, NULL);
    bool denied = !maps && errno == EACCES;
    bool is_dotnet = tl_maps_show_dotnet(maps);
    tl_arena_free(&scratch);
    if (TL_MAX(tl_process_age_ms(process), waited_ms) <
        (is_dotnet ? STARTUP_ALLOWANCE_MS : EXEC_ALLOWANCE_MS))
        return true;
    if (denied) return TL_FAIL(diag, process_of_other_user, process->pid);
    if (is_dotnet) return TL_FAIL(diag, no_diagnostics_socket, process->pid);
    return TL_FAIL(diag, not_dotnet, process->pid);
}

bool tl_find_process(tl_arena *arena, int pid, tl_process *process) {
    for (int64_t waited_ms = 0; describe(arena, pid, process); waited_ms += STARTUP_POLL_MS) {
        if (process->socket) return true;
        if (!may_be_starting(arena->diag, process, waited_ms)) return false;
        poll(NULL, 0, STARTUP_POLL_MS);
    }
    return TL_FAIL(arena->diag, process_not_found, pid);
}

int tl_open_process_root(const tl_process *process) {
    int root = open(tl_proc_file(process->pid, "root").text, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return root >= 0 ? root : open("/", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

const char *tl_path_of_root(tl_arena *arena, int root) {
    return tl_format(arena, "/proc/self/fd/%d", root);
}

int tl_open_in_root(int root, const char *path, int flags) {
    struct open_how how = {.flags = (unsigned)(flags | O_CLOEXEC), .resolve = RESOLVE_IN_ROOT};
    int descriptor = (int)syscall(SYS_openat2, root, path, &how, sizeof how);
    // Kernels before 5.6 lack the call, and older container sandboxes forbid it.
    if (descriptor >= 0 || (errno != ENOSYS && errno != EPERM && errno != EAGAIN)) return descriptor;
    return openat(root, path + strspn(path, "/"), flags | O_CLOEXEC);
}

// Entries under /proc/PID can be locked by every user who sees the process, and go away with it. They must
// be folders: .NET locks each file that it reads, so a locked file would make the program's own reads throw.
bool tl_try_lock_process(const tl_process *process, tl_lock_kind kind, int *descriptor) {
    const char *folder = kind == TL_LOCK_CPU ? "task" : ".";
    *descriptor = open(tl_proc_file(process->pid, folder).text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*descriptor < 0 || flock(*descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
    close(*descriptor);
    *descriptor = -1;
    return false;
}
