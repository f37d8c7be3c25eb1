#include "recorder/os/basic/process_table.h"

#include "base/os/file.h"
#include "base/os/time.h"
#include "base/units.h"
#include "recorder/process/exit_watch.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libproc.h>
#include <mach/mach.h>
#include <mach/mach_time.h>
#include <stdlib.h>
#include <sys/sysctl.h>
#include <unistd.h>

enum {
    SPARE_PIDS = 64 // For processes that start while we ask.
};

static int64_t ns_of_ticks(uint64_t ticks) {
    mach_timebase_info_data_t base;
    mach_timebase_info(&base);
    return (int64_t)(ticks * base.numer / base.denom);
}

// The start is in seconds since 1970, as in the name of the runtime's socket.
bool tl_read_proc_stat(int pid, tl_proc_stat *stat) {
    struct proc_taskallinfo info;
    if (proc_pidinfo(pid, PROC_PIDTASKALLINFO, 0, &info, sizeof info) != sizeof info) return false;
    *stat = (tl_proc_stat){.state = info.pbsd.pbi_status == SSTOP ? 'T' : 'R',
                           .parent = (int)info.pbsd.pbi_ppid,
                           .threads = info.ptinfo.pti_threadnum,
                           .start_ticks = info.pbsd.pbi_start_tvsec,
                           .user_ns = ns_of_ticks(info.ptinfo.pti_total_user),
                           .system_ns = ns_of_ticks(info.ptinfo.pti_total_system),
                           .exit_status = -1};
    errno = ESRCH;
    return info.pbsd.pbi_status != SZOMB;
}

int64_t tl_process_age_ms(const tl_process *process) {
    return (tl_os_unix_ns() - (int64_t)process->start_ticks * TL_NS_PER_SECOND) / TL_NS_PER_MS;
}

bool tl_list_process_links(tl_arena *arena, tl_process_links *links) {
    size_t room = (size_t)TL_MAX(proc_listallpids(NULL, 0), 0) + SPARE_PIDS;
    pid_t *pids = TL_NEW(arena, pid_t, room);
    int count = pids ? proc_listallpids(pids, (int)(room * sizeof *pids)) : 0;
    for (int i = 0; i < count; i++) {
        tl_proc_stat stat;
        if (tl_read_proc_stat(pids[i], &stat))
            (void)TL_PUSH(arena, links, (tl_process_link){pids[i], stat.parent});
    }
    return count > 0 && tl_ok(arena->diag);
}

// The program's words, and after them its environment. The kernel gives them as a count, the executable's
// path, some zeros, and the strings.
static tl_string_array read_strings(tl_arena *arena, int pid, size_t *word_count) {
    int name[] = {CTL_KERN, KERN_PROCARGS2, pid};
    size_t size = 0;
    tl_string_array strings = {0};
    char *bytes =
        sysctl(name, TL_COUNT_OF(name), NULL, &size, NULL, 0) == 0 ? TL_NEW(arena, char, size + 1) : NULL;
    if (!bytes || sysctl(name, TL_COUNT_OF(name), bytes, &size, NULL, 0) != 0 || size < sizeof(int))
        return strings;
    size_t at = sizeof(int) + strlen(bytes + sizeof(int));
    while (at < size && !bytes[at]) at++;
    while (at < size && TL_PUSH(arena, &strings, bytes + at)) at += strlen(bytes + at) + 1;
    *word_count = TL_MIN(tl_load_u32((const uint8_t *)bytes), strings.count);
    return strings;
}

tl_string_array tl_read_proc_arguments(tl_arena *arena, int pid) {
    size_t count = 0;
    tl_string_array words = read_strings(arena, pid, &count);
    words.count = count;
    return words;
}

static const char *temporary_folder(tl_arena *arena, int pid) {
    size_t first = 0;
    tl_string_array strings = read_strings(arena, pid, &first);
    for (size_t i = first; i < strings.count; i++)
        if (tl_starts_with(strings.items[i], "TMPDIR=/")) return strings.items[i] + strlen("TMPDIR=");
    // The system hides the environment of some programs, which then most likely have ours.
    return first == strings.count && getenv("TMPDIR") ? getenv("TMPDIR") : "/tmp";
}

const char *tl_find_diagnostics_address(tl_arena *arena, int pid, const tl_proc_stat *stat) {
    tl_arena scratch = tl_arena_new(arena->diag);
    const char *folder = temporary_folder(&scratch, pid);
    const char *path = tl_format(&scratch, "%s%sdotnet-diagnostic-%d-%" PRIu64 "-socket", folder,
                                 tl_ends_with(folder, "/") ? "" : "/", pid, stat->start_ticks);
    path = path && tl_os_path_info(path).kind == TL_FILE_SPECIAL ? tl_copy_string(arena, path) : NULL;
    tl_arena_free(&scratch);
    return path;
}

const char *tl_read_proc_executable(tl_arena *arena, int pid) {
    char path[PROC_PIDPATHINFO_MAXSIZE];
    const char *copy = proc_pidpath(pid, path, sizeof path) > 0 ? tl_copy_string(arena, path) : NULL;
    return copy ? copy : "";
}

bool tl_read_process_size(int pid, tl_process_size *size) {
    struct rusage_info_v2 usage;
    if (proc_pid_rusage(pid, RUSAGE_INFO_V2, (rusage_info_t *)&usage) != 0) return false;
    *size = (tl_process_size){(int64_t)usage.ri_resident_size, (int64_t)usage.ri_phys_footprint};
    return true;
}

int64_t tl_available_memory(void) {
    vm_statistics64_data_t pages = {0};
    host_statistics64(mach_host_self(), HOST_VM_INFO64, (host_info64_t)&pages,
                      &(mach_msg_type_number_t){HOST_VM_INFO64_COUNT});
    return ((int64_t)pages.free_count + pages.inactive_count) * sysconf(_SC_PAGESIZE);
}

// An empty file beside the process's socket, which stays until macOS tidies that folder.
bool tl_try_lock_process(const tl_process *process, tl_lock_kind kind, int *descriptor) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*stracelift-%d-%s.lock", (int)tl_os_folder_length(process->socket),
             process->socket, process->pid, kind == TL_LOCK_CPU ? "cpu" : "heap");
    *descriptor = open(path, O_RDONLY | O_CREAT | O_NOFOLLOW | O_EXLOCK | O_NONBLOCK | O_CLOEXEC, 0644);
    return *descriptor >= 0 || errno != EWOULDBLOCK;
}

// Only a process's parent learns how it ended.
tl_exit_watch tl_watch_exit(const tl_process *process) {
    return (tl_exit_watch){.pid = process->pid, .descriptor = -1, .status = -1};
}

int tl_poll_exit(tl_exit_watch *watch) {
    return watch->status;
}

void tl_end_exit_watch(tl_exit_watch *watch) {
    (void)watch;
}
