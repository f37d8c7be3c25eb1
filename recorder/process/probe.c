#include "recorder/process/probe.h"

#include "base/os/time.h"
#include "recorder/process/speed_probe.h"

enum {
    KB = 1024
};

tl_probe tl_new_probe(tl_arena *arena, const tl_process *process) {
    return (tl_probe){*process, tl_find_cgroup(arena, TL_KERNEL_FOLDERS, process->pid, "memory"),
                      tl_find_cgroup(arena, TL_KERNEL_FOLDERS, process->pid, "cpu"), false};
}

static int64_t size_in(const char *status, const char *key) {
    int64_t kilobytes = tl_keyed_number(status, key, -1);
    return kilobytes < 0 ? -1 : kilobytes * KB;
}

bool tl_probe_process(const tl_probe *probe, tl_arena *scratch, tl_process_sample *sample) {
    int pid = probe->process.pid;
    tl_proc_stat stat;
    const char *status = tl_read_kernel_file(scratch, tl_proc_file(pid, "status").text, NULL);
    if (!tl_read_proc_stat(pid, &stat) || stat.start_ticks != probe->process.start_ticks) return false;
    int64_t now = tl_os_monotonic_ns();
    tl_memory_limit memory = tl_read_memory_limit(scratch, &probe->memory_group);
    tl_cpu_limit cpu = tl_read_cpu_limit(scratch, &probe->cpu_group);
    *sample = (tl_process_sample){.clock_ns = now,
                                  .resident_bytes = size_in(status, "VmRSS:"),
                                  .anonymous_bytes = size_in(status, "RssAnon:"),
                                  .swap_bytes = size_in(status, "VmSwap:"),
                                  .user_ns = stat.user_ns,
                                  .system_ns = stat.system_ns,
                                  .threads = stat.threads,
                                  .memory_limit = memory.limit,
                                  .memory_used = memory.used,
                                  .cpu_limit_millicores = cpu.millicores,
                                  .throttled_ns = cpu.throttled_ns,
                                  .probe_ns = probe->measures_speed ? tl_probe_speed(pid, stat.threads) : -1};
    return sample->resident_bytes >= 0;
}
