#include "recorder/process/monitor.h"

#include "base/os/thread.h"
#include "base/os/time.h"
#include "base/units.h"
#include "model/process_samples.h"
#include "recorder/process/cgroup.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    // The interval is a fiftieth of the time so far, so a program that ends loses about 2% of its CPU time.
    INTERVAL_FRACTION = 50,
    SHORTEST_INTERVAL_MS = 20,
    LONGEST_INTERVAL_MS = 1000,
    LINE_SIZE = 512,
    KB = 1024
};

struct tl_monitor {
    tl_diag diag;
    tl_arena arena;
    tl_process process;
    tl_cgroup memory_group, cpu_group;
    int file, stop_event;
    tl_os_thread *thread;
};

static int64_t size_in(const char *status, const char *key) {
    int64_t kilobytes = tl_keyed_number(status, key, -1);
    return kilobytes < 0 ? -1 : kilobytes * KB;
}

// False once the process has ended, or has given up its memory to do so.
static bool take_sample(tl_monitor *monitor, tl_arena *scratch, tl_process_sample *sample) {
    int pid = monitor->process.pid;
    tl_proc_stat stat;
    const char *status = tl_read_kernel_file(scratch, tl_proc_file(pid, "status").text, NULL);
    if (!tl_read_proc_stat(pid, &stat) || stat.start_ticks != monitor->process.start_ticks) return false;
    int64_t now = tl_os_monotonic_ns();
    tl_memory_limit memory = tl_read_memory_limit(scratch, &monitor->memory_group);
    tl_cpu_limit cpu = tl_read_cpu_limit(scratch, &monitor->cpu_group);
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
                                  .throttled_ns = cpu.throttled_ns};
    return sample->resident_bytes >= 0;
}

// One write for each line, so that those of several recorders do not mix. The last comma ends it.
static bool write_line(int file, char *line, size_t length) {
    line[length - 1] = '\n';
    return write(file, line, length) == (ssize_t)length;
}

static void add_sample(tl_monitor *monitor, bool before_snapshot) {
    tl_arena scratch = tl_arena_new(&monitor->diag);
    tl_process_sample sample;
    bool is_taken = take_sample(monitor, &scratch, &sample);
    tl_arena_free(&scratch);
    if (!is_taken) return;
    sample.before_snapshot = before_snapshot;
#define VALUE(name) sample.name,
    const int64_t values[] = {TL_PROCESS_COLUMNS(VALUE)};
    char line[LINE_SIZE];
    size_t length = 0;
    for (size_t i = 0; i < TL_COUNT_OF(values); i++) {
        if (values[i] >= 0)
            length += (size_t)snprintf(line + length, sizeof line - length, "%lld", (long long)values[i]);
        line[length++] = ',';
    }
    write_line(monitor->file, line, length);
}

static int open_file(int folder) {
#define NAME(name) #name ","
    char header[] = TL_PROCESS_COLUMNS(NAME);
    const int flags = O_WRONLY | O_APPEND | O_CLOEXEC;
    int file = openat(folder, TL_PROCESS_SAMPLES_FILE, flags | O_CREAT | O_EXCL, 0600);
    if (file < 0) return openat(folder, TL_PROCESS_SAMPLES_FILE, flags);
    write_line(file, header, sizeof header - 1);
    return file;
}

static void open_monitor(const tl_process *process, int folder, tl_monitor *monitor) {
    *monitor = (tl_monitor){.process = *process, .file = open_file(folder), .stop_event = -1};
    monitor->arena = tl_arena_new(&monitor->diag);
    monitor->memory_group = tl_find_cgroup(&monitor->arena, TL_KERNEL_FOLDERS, process->pid, "memory");
    monitor->cpu_group = tl_find_cgroup(&monitor->arena, TL_KERNEL_FOLDERS, process->pid, "cpu");
}

static void close_monitor(tl_monitor *monitor) {
    if (monitor->file >= 0) close(monitor->file);
    if (monitor->stop_event >= 0) close(monitor->stop_event);
    tl_arena_free(&monitor->arena);
    tl_diag_free(&monitor->diag);
}

static void *keep_sampling(void *context) {
    tl_monitor *monitor = context;
    for (int64_t start = tl_os_monotonic_ns();;) {
        int64_t interval_ms = (tl_os_monotonic_ns() - start) / TL_NS_PER_MS / INTERVAL_FRACTION;
        interval_ms = TL_MIN(TL_MAX(interval_ms, SHORTEST_INTERVAL_MS), LONGEST_INTERVAL_MS);
        if (poll(&(struct pollfd){monitor->stop_event, POLLIN, 0}, 1, (int)interval_ms) > 0) return NULL;
        add_sample(monitor, false);
    }
}

tl_monitor *tl_start_monitor(const tl_process *process, int folder) {
    tl_monitor *monitor = malloc(sizeof *monitor);
    if (!monitor) return NULL;
    open_monitor(process, folder, monitor);
    add_sample(monitor, false);
    monitor->stop_event = eventfd(0, EFD_CLOEXEC);
    if (monitor->stop_event >= 0) monitor->thread = tl_os_start_thread(keep_sampling, monitor);
    return monitor;
}

void tl_stop_monitor(tl_monitor *monitor) {
    if (!monitor) return;
    if (monitor->thread) {
        eventfd_write(monitor->stop_event, 1);
        tl_os_join(monitor->thread);
    }
    add_sample(monitor, false);
    close_monitor(monitor);
    free(monitor);
}

void tl_sample_before_snapshot(const tl_process *process, int folder) {
    tl_monitor monitor;
    open_monitor(process, folder, &monitor);
    add_sample(&monitor, true);
    close_monitor(&monitor);
}
