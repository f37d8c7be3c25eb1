#include "recorder/process/speed_probe.h"

#include "base/os/time.h"
#include "base/units.h"
#include "dotnet/jobs.h"
#include "recorder/process/procfs.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_THREADS_TRIED = 32,
    LINES_FORMATTED = 40
};

// Calls, branches and small copies, as in most managed code. A chain of arithmetic would hardly notice a
// busy neighbour.
static int64_t time_work(void) {
    char line[64];
    int64_t start = tl_os_monotonic_ns();
    for (int i = 0; i < LINES_FORMATTED; i++) {
        snprintf(line, sizeof line, "%d %s %x", i * 7919, "abc", i * 31);
        __asm__ volatile("" : : "r"(line) : "memory");
    }
    return tl_os_monotonic_ns() - start;
}

// The first run fills the caches, so that what the program left in them does not count.
static int64_t time_work_on(size_t core) {
    cpu_set_t allowed, only;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || !CPU_ISSET(core, &allowed)) return -1;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    if (sched_setaffinity(0, sizeof only, &only) != 0) return -1;
    time_work();
    int64_t time = time_work();
    sched_setaffinity(0, sizeof allowed, &allowed);
    return time;
}

// After the last comes the first. 0 if the process is gone.
static int next_thread(DIR *list) {
    for (int pass = 0; pass < 2; pass++, rewinddir(list))
        for (const struct dirent *entry; (entry = readdir(list));)
            if (entry->d_name[0] != '.') return (int)strtol(entry->d_name, NULL, 10);
    return 0;
}

// The search starts anywhere, so that each busy thread has its turn. The JIT's is passed over, since
// comparisons leave its time out.
static int find_busy_core(DIR *list, int pid, int threads) {
    for (int64_t skipped = tl_os_monotonic_ns() / TL_NS_PER_MS % threads; skipped > 0; skipped--)
        next_thread(list);
    for (int tried = 0; tried < threads && tried < MOST_THREADS_TRIED; tried++) {
        tl_proc_stat stat;
        if (tl_read_thread_stat(pid, next_thread(list), &stat) && stat.state == 'R' &&
            tl_job_of_thread(stat.name) != TL_CATEGORY_JIT)
            return stat.core;
    }
    return -1;
}

int64_t tl_probe_speed(int pid, int threads) {
    DIR *list = threads > 0 ? opendir(tl_proc_file(pid, "task").text) : NULL;
    if (!list) return -1;
    int core = find_busy_core(list, pid, threads);
    closedir(list);
    return core < 0 ? -1 : time_work_on((size_t)core);
}
