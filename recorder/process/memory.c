#include "recorder/process/memory.h"

enum {
    KB = 1024,
    // In a container the runtime keeps its heap to three quarters of the limit. So a process is taken to
    // have a sixth of its size to spare, which is half of what that leaves, and at least a little.
    GUESSED_FRACTION = 6,
    SMALLEST_GUESS = 16 << 20
};

static void lower_free(tl_memory *memory, int64_t free, tl_memory_limiter limiter) {
    if (free < memory->free) *memory = (tl_memory){memory->used, TL_MAX(free, 0), limiter};
}

tl_memory tl_measure_memory(tl_diag *diag, tl_kernel_folders kernel, int pid) {
    tl_arena scratch = tl_arena_new(diag);
    const char *status =
        tl_read_kernel_file_in(&scratch, tl_format(&scratch, "%s/%d", kernel.proc, pid), "status");
    const char *machine = tl_read_kernel_file_in(&scratch, kernel.proc, "meminfo");
    int64_t resident = tl_keyed_number(status, "RssAnon:", tl_keyed_number(status, "VmRSS:", 0));
    tl_memory memory = {
        .used = KB * (resident + tl_keyed_number(status, "VmSwap:", 0)),
        .free = KB * tl_keyed_number(machine, "MemAvailable:", INT64_MAX / KB),
    };
    tl_cgroup group = tl_find_cgroup(&scratch, kernel, pid, "memory");
    tl_memory_limit limit = tl_read_memory_limit(&scratch, &group);
    if (limit.limit >= 0) lower_free(&memory, limit.limit - limit.used, TL_LIMITED_BY_CGROUP);
    if (group.is_hidden)
        lower_free(&memory, TL_MAX(memory.used / GUESSED_FRACTION, SMALLEST_GUESS), TL_LIMITED_BY_CAUTION);
    tl_arena_free(&scratch);
    return memory;
}
