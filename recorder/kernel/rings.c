#include "recorder/kernel/rings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    USUAL_RING = 512 << 10, // What any user may lock for each CPU.
    SMALLEST_RING = 64 << 10,
    ALL_RINGS = 64 << 20,
    ALL_RINGS_WITH_RESERVE = 32 << 20,
    USUAL_DEEPEST_CHAIN = 127,
};

static int64_t setting(tl_arena *arena, const char *name, int64_t fallback) {
    const char *path = tl_format(arena, "/proc/sys/kernel/perf_event_%s", name);
    const char *text = path ? tl_read_kernel_file(arena, path, NULL) : NULL;
    return text ? strtoll(text, NULL, 10) : fallback;
}

int tl_open_software_event(struct perf_event_attr *attributes, int tid, unsigned cpu) {
    attributes->size = sizeof *attributes;
    attributes->type = PERF_TYPE_SOFTWARE;
    attributes->use_clockid = 1;
    attributes->clockid = CLOCK_MONOTONIC;
    return (int)syscall(SYS_perf_event_open, attributes, tid, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

bool tl_explain_perf_refusal(tl_arena *arena, int pid, int error) {
    tl_diag *diag = arena->diag;
    int64_t paranoia = setting(arena, "paranoid", 0);
    bool is_denied = error == EACCES || error == EPERM;
    if (error == EACCES && paranoia > 2)
        return tl_fail(
            diag, TL_ERROR_PERMISSION_DENIED,
            "kernel.perf_event_paranoid is %d; `sudo sysctl kernel.perf_event_paranoid=2` allows it.",
            (int)paranoia);
    if (is_denied) return TL_FAIL(diag, sampler_denied);
    if (error == EMFILE)
        return tl_fail(diag, TL_ERROR_LIMIT_EXCEEDED,
                       "it takes a file descriptor for each thread and CPU; raise `ulimit -Hn`.");
    if (error == ESRCH) return tl_fail(diag, TL_ERROR_PROCESS_NOT_FOUND, "process %d has ended.", pid);
    return tl_fail(diag, TL_ERROR_ATTACH_FAILED,
                   "perf_event_open failed (%s); it needs Linux 4.1 or later with CONFIG_PERF_EVENTS.",
                   strerror(error));
}

static size_t mapped_size(const tl_rings *rings) {
    return (size_t)sysconf(_SC_PAGESIZE) + rings->ring_size;
}

static void unmap_rings(tl_rings *rings) {
    for (tl_ring *ring = rings->rings; ring && ring < rings->rings + rings->cpu_count; ring++) {
        if (ring->memory) munmap(ring->memory, mapped_size(rings));
        ring->memory = NULL;
    }
}

static bool try_to_map_rings(tl_rings *rings) {
    for (tl_ring *ring = rings->rings; ring < rings->rings + rings->cpu_count; ring++) {
        if (ring->descriptor < 0) continue;
        void *memory =
            mmap(NULL, mapped_size(rings), PROT_READ | PROT_WRITE, MAP_SHARED, ring->descriptor, 0);
        if (memory == MAP_FAILED) return false;
        ring->memory = memory;
    }
    return true;
}

// The rings are locked memory, of which a user may have little.
static bool map_rings(tl_rings *rings) {
    while (rings->ring_size > TL_LARGE_RING && rings->ring_size * rings->cpu_count > ALL_RINGS_WITH_RESERVE)
        rings->ring_size /= 2;
    while (rings->ring_size > USUAL_RING && rings->ring_size * rings->cpu_count > ALL_RINGS)
        rings->ring_size /= 2;
    for (; rings->ring_size >= SMALLEST_RING; rings->ring_size /= 2) {
        if (try_to_map_rings(rings)) return true;
        unmap_rings(rings);
    }
    return tl_fail(rings->arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                   "its buffers do not fit the locked memory that is allowed; raise `ulimit -l`.");
}

// A ring belongs to an event. This one is on ourselves and does nothing, so those on the program can come and
// go.
static bool open_owners(tl_rings *rings) {
    if (!(rings->rings = TL_NEW(rings->arena, tl_ring, rings->cpu_count))) return false;
    for (unsigned cpu = 0; cpu < rings->cpu_count; cpu++) rings->rings[cpu].descriptor = -1;
    for (unsigned cpu = 0; cpu < rings->cpu_count; cpu++) {
        struct perf_event_attr idle = {
            .config = PERF_COUNT_SW_DUMMY, .disabled = 1, .exclude_kernel = 1, .exclude_hv = 1};
        if ((rings->rings[cpu].descriptor = tl_open_software_event(&idle, 0, cpu)) < 0 && errno != ENODEV)
            return tl_explain_perf_refusal(rings->arena, rings->pid, errno);
    }
    return true;
}

bool tl_open_rings(tl_arena *arena, int pid, size_t largest_size, tl_rings *rings) {
    long cpu_count = sysconf(_SC_NPROCESSORS_CONF);
    *rings = (tl_rings){.arena = arena,
                        .pid = pid,
                        .cpu_count = (unsigned)TL_MAX(cpu_count, 1),
                        .deepest_chain = (unsigned)setting(arena, "max_stack", USUAL_DEEPEST_CHAIN),
                        .ring_size = largest_size,
                        .wrapped = tl_arena_new(arena->diag)};
    return open_owners(rings) && map_rings(rings);
}

void tl_close_rings(tl_rings *rings) {
    unmap_rings(rings);
    for (const tl_ring *ring = rings->rings; ring && ring < rings->rings + rings->cpu_count; ring++)
        if (ring->descriptor >= 0) close(ring->descriptor);
    tl_arena_free(&rings->wrapped);
    *rings = (tl_rings){0};
}
