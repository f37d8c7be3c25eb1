// Finds and measures .NET processes where there are no namespaces and no control groups.
#include "base/os/time.h"
#include "recorder/os/basic/process_table.h"
#include "recorder/process/memory.h"
#include "recorder/process/probe.h"

#include <errno.h>

enum {
    STARTUP_POLL_MS = 20,
    STARTUP_ALLOWANCE_MS = 3000
};

// Leaves `socket` NULL for a process that has none. False, with errno set, when it cannot be looked at.
static bool describe(tl_arena *arena, int pid, tl_process *process) {
    tl_proc_stat stat;
    if (!tl_read_proc_stat(pid, &stat)) return false;
    *process = (tl_process){.pid = pid, .inner_pid = pid, .start_ticks = stat.start_ticks};
    if (!(process->socket = tl_find_diagnostics_address(arena, pid, &stat))) return tl_ok(arena->diag);
    process->arguments = tl_read_proc_arguments(arena, pid);
    return (process->name = tl_name_of_process(arena, &process->arguments));
}

bool tl_is_dotnet_process(tl_arena *arena, int pid, tl_process *process) {
    return describe(arena, pid, process) && process->socket;
}

static int compare_links(const void *a, const void *b) {
    return TL_COMPARE(((const tl_process_link *)a)->pid, ((const tl_process_link *)b)->pid);
}

bool tl_list_processes(tl_arena *arena, tl_process_array *processes) {
    tl_process_links links = {0};
    if (!tl_list_process_links(arena, &links)) return tl_fail_errno(arena->diag, "list", "the processes");
    TL_SORT(&links, compare_links);
    TL_EACH(const tl_process_link, link, &links) {
        tl_process process;
        if (tl_is_dotnet_process(arena, link->pid, &process)) (void)TL_PUSH(arena, processes, process);
    }
    return tl_ok(arena->diag);
}

bool tl_find_process(tl_arena *arena, int pid, tl_process *process) {
    for (int64_t waited_ms = 0; describe(arena, pid, process); waited_ms += STARTUP_POLL_MS) {
        if (process->socket) return true;
        if (TL_MAX(tl_process_age_ms(process), waited_ms) >= STARTUP_ALLOWANCE_MS)
            return TL_FAIL(arena->diag, no_diagnostics_server, pid);
        tl_os_sleep_ms(STARTUP_POLL_MS);
    }
    return errno == EACCES || errno == EPERM ? TL_FAIL(arena->diag, process_closed_to_us, pid)
                                             : TL_FAIL(arena->diag, process_not_found, pid);
}

bool tl_has_one_cpu(const tl_process *process) {
    (void)process;
    return false;
}

// Windows keeps the id of a parent that has ended, and gives it to a younger process.
static bool is_child_of(const tl_process_link *link, int pid) {
    tl_proc_stat parent, child;
    return link->parent == pid && link->pid != pid && tl_read_proc_stat(pid, &parent) &&
           tl_read_proc_stat(link->pid, &child) && child.start_ticks >= parent.start_ticks;
}

tl_u32_array tl_list_descendants(tl_arena *arena, int pid) {
    tl_process_links links = {0};
    tl_u32_array pids = {0};
    tl_list_process_links(arena, &links);
    for (size_t next = 0; pids.count < links.count; pid = (int)pids.items[next++]) {
        TL_EACH(const tl_process_link, link, &links) {
            if (is_child_of(link, pid)) (void)TL_PUSH(arena, &pids, (uint32_t)link->pid);
        }
        if (next == pids.count) break;
    }
    return pids;
}

// Every process sees the same files.
int tl_open_process_root(const tl_process *process) {
    (void)process;
    return -1;
}

const char *tl_path_of_root(tl_arena *arena, int root) {
    (void)arena, (void)root;
    return "";
}

tl_memory tl_measure_memory(tl_diag *diag, tl_kernel_folders kernel, int pid) {
    (void)diag, (void)kernel;
    tl_process_size size;
    return (tl_memory){tl_read_process_size(pid, &size) ? size.private_total : 0, tl_available_memory(),
                       TL_LIMITED_BY_MACHINE};
}

tl_probe tl_new_probe(tl_arena *arena, const tl_process *process) {
    (void)arena;
    return (tl_probe){.process = *process};
}

#define UNKNOWN(name) .name = -1,

bool tl_probe_process(const tl_probe *probe, tl_arena *scratch, tl_process_sample *sample) {
    (void)scratch;
    tl_process_size size;
    tl_proc_stat stat;
    if (!tl_read_process_size(probe->process.pid, &size) || !tl_read_proc_stat(probe->process.pid, &stat) ||
        stat.start_ticks != probe->process.start_ticks)
        return false;
    *sample = (tl_process_sample){TL_PROCESS_COLUMNS(UNKNOWN)};
    sample->clock_ns = tl_os_monotonic_ns();
    sample->resident_bytes = size.resident;
    sample->anonymous_bytes = size.private_total;
    sample->user_ns = stat.user_ns;
    sample->system_ns = stat.system_ns;
    sample->threads = stat.threads;
    return true;
}
