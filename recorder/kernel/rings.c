#include "recorder/kernel/rings.h"

#include "base/map.h"
#include "base/units.h"

#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGE_STACK_COPY = 32 << 10, // For rings of the largest size.
    USUAL_STACK_COPY = 16 << 10,
    FULL_COPY_PERIOD = TL_NS_PER_MS, // Faster sampling copies less, so that the rings last as long.
    SMALLEST_STACK_COPY = 8 << 10,
    SWITCH_STACK_COPY = 4 << 10,
    LARGEST_RING = 4 << 20,
    USUAL_RING = 512 << 10, // What any user may lock for each CPU.
    SMALLEST_RING = 64 << 10,
    ALL_RINGS = 64 << 20,
    USUAL_DEEPEST_CHAIN = 127,
    MOST_LISTINGS = 8,
    SPARE_DESCRIPTORS = 256,
    REGISTERS = 1 << 6 | 1 << 7 | 1 << 8, // bp, sp and ip
    READ_LOST = 1 << 4,                   // PERF_FORMAT_LOST, which older headers lack.
    LONGEST_PATIENCE = 50 * TL_NS_PER_MS,
};

static int64_t setting(tl_arena *arena, const char *name, int64_t fallback) {
    const char *path = tl_format(arena, "/proc/sys/kernel/perf_event_%s", name);
    const char *text = path ? tl_read_kernel_file(arena, path, NULL) : NULL;
    return text ? strtoll(text, NULL, 10) : fallback;
}

static void watch_switches_instead(tl_ring_source source, struct perf_event_attr *attributes) {
    attributes->mmap = attributes->mmap2 = attributes->comm = attributes->task = 0;
    attributes->context_switch = attributes->exclude_kernel = source == TL_FROM_SWITCHES;
    attributes->config = source == TL_FROM_SWITCHES ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CONTEXT_SWITCHES;
    attributes->sample_period = 1;
}

static int open_timer(const tl_rings *rings, int tid, unsigned cpu) {
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)rings->period,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN |
                       PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .read_format = rings->counts_losses ? READ_LOST : 0,
        .inherit = 1,
        .inherit_thread = rings->spares_children,
        .exclude_kernel = !rings->samples_kernel,
        .exclude_hv = 1,
        .exclude_callchain_kernel = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .task = 1,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .sample_regs_user = REGISTERS,
        .sample_stack_user = (uint32_t)rings->stack_copy_size,
    };
    if (rings->source != TL_FROM_TIMERS) watch_switches_instead(rings->source, &attributes);
    return (int)syscall(SYS_perf_event_open, &attributes, tid, (int)cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

// A kernel does not say which feature it lacks, so they are given up from the newest. False when none is
// left.
static bool give_up_feature(tl_rings *rings, int error) {
    bool *feature = rings->counts_losses ? &rings->counts_losses : &rings->spares_children;
    if (error == EACCES || error == EPERM)
        feature = &rings->samples_kernel;
    else if (error != EINVAL)
        return false;
    if (!*feature) return false;
    *feature = false;
    return true;
}

static bool explain_refusal(const tl_rings *rings, int error) {
    tl_diag *diag = rings->arena->diag;
    int64_t paranoia = setting(rings->arena, "paranoid", 0);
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
    if (error == ESRCH) return tl_fail(diag, TL_ERROR_PROCESS_NOT_FOUND, "process %d has ended.", rings->pid);
    return tl_fail(diag, TL_ERROR_ATTACH_FAILED,
                   "perf_event_open failed (%s); it needs Linux 4.1 or later with CONFIG_PERF_EVENTS.",
                   strerror(error));
}

static size_t mapped_size(const tl_rings *rings) {
    return (size_t)sysconf(_SC_PAGESIZE) + rings->ring_size;
}

static void unmap_rings(tl_rings *rings) {
    if (rings->borrows_rings) return;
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
    rings->ring_size = rings->source == TL_FROM_TIMERS ? LARGEST_RING : LARGEST_RING / 2;
    while (rings->ring_size > USUAL_RING && rings->ring_size * rings->cpu_count > ALL_RINGS)
        rings->ring_size /= 2;
    for (; rings->ring_size >= SMALLEST_RING; rings->ring_size /= 2) {
        if (try_to_map_rings(rings)) return true;
        unmap_rings(rings);
    }
    return tl_fail(rings->arena->diag, TL_ERROR_LIMIT_EXCEEDED,
                   "its buffers do not fit the locked memory that is allowed; raise `ulimit -l`.");
}

// A thread that has ended meanwhile is no failure. The first that has not provides the rings.
static bool watch_thread(tl_rings *rings, int tid) {
    bool is_first = !rings->timers.count && !rings->borrows_rings;
    if (!TL_RESERVE(rings->arena, &rings->timers, rings->cpu_count) ||
        !TL_PUSH(rings->arena, &rings->first_threads, (uint32_t)tid))
        return false;
    for (unsigned cpu = 0; cpu < rings->cpu_count; cpu++) {
        tl_ring *ring = &rings->rings[cpu];
        if (!is_first && !ring->memory) continue;
        int timer = open_timer(rings, tid, cpu);
        while (timer < 0 && !rings->timers.count && give_up_feature(rings, errno))
            timer = open_timer(rings, tid, cpu);
        if (timer < 0 && errno == ESRCH && !(is_first && rings->timers.count)) return true;
        if (timer < 0 && errno == ENODEV) continue;
        if (timer < 0) return explain_refusal(rings, errno);
        rings->timers.items[rings->timers.count++] = timer;
        if (is_first) ring->descriptor = timer;
        if (!is_first && ioctl(timer, PERF_EVENT_IOC_SET_OUTPUT, ring->descriptor) != 0)
            return explain_refusal(rings, errno);
    }
    return !is_first || map_rings(rings);
}

static bool watch_new_threads(tl_rings *rings, tl_map *known) {
    DIR *threads = opendir(tl_proc_file(rings->pid, "task").text);
    if (!threads) return explain_refusal(rings, errno == ENOENT ? ESRCH : errno);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(threads));) {
        uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (tid && tl_map_get(known, tid) == TL_NONE)
            ok = tl_map_put(rings->arena, known, tid, 0) && watch_thread(rings, (int)tid);
    }
    closedir(threads);
    return ok;
}

// Returns how many descriptors the timers may have.
static rlim_t raise_descriptor_limit(void) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return limit.rlim_max - TL_MIN(limit.rlim_max, SPARE_DESCRIPTORS);
}

static bool make_rings(tl_rings *rings) {
    if (!(rings->rings = TL_NEW(rings->arena, tl_ring, rings->cpu_count))) return false;
    for (unsigned cpu = 0; cpu < rings->cpu_count; cpu++) rings->rings[cpu].descriptor = -1;
    return true;
}

static bool watch_all_threads(tl_rings *rings, rlim_t most_timers) {
    if (!rings->borrows_rings && !make_rings(rings)) return false;
    // A thread that was not yet watched may start another, so look again until there is no new one.
    tl_map known = {0};
    for (size_t listings = 0, before = 1; listings < MOST_LISTINGS && known.count != before; listings++) {
        before = known.count;
        if (!watch_new_threads(rings, &known)) return false;
    }
    if (rings->timers.count > most_timers) return explain_refusal(rings, EMFILE);
    return rings->timers.count || explain_refusal(rings, ESRCH);
}

static bool open_rings(tl_arena *arena, int pid, int64_t period, int64_t full_copy, tl_rings *rings) {
    int64_t copy_size = full_copy * TL_MIN(period, FULL_COPY_PERIOD) / FULL_COPY_PERIOD;
    long cpu_count = sysconf(_SC_NPROCESSORS_CONF);
    *rings = (tl_rings){.arena = arena,
                        .pid = pid,
                        .period = period,
                        .counts_losses = true,
                        .spares_children = true,
                        .samples_kernel = true,
                        .cpu_count = (unsigned)TL_MAX(cpu_count, 1),
                        .deepest_chain = (unsigned)setting(arena, "max_stack", USUAL_DEEPEST_CHAIN),
                        .stack_copy_size = (size_t)TL_MAX(copy_size, SMALLEST_STACK_COPY) & ~(size_t)7,
                        .wrapped = tl_arena_new(arena->diag)};
    return watch_all_threads(rings, raise_descriptor_limit());
}

// How large the rings may be shows only when they are mapped.
bool tl_open_rings(tl_arena *arena, int pid, int64_t period, tl_rings *rings) {
    if (!open_rings(arena, pid, period, LARGE_STACK_COPY, rings)) return false;
    if (rings->ring_size == LARGEST_RING) return true;
    tl_close_rings(rings);
    return open_rings(arena, pid, period, USUAL_STACK_COPY, rings);
}

bool tl_open_switch_rings(tl_arena *arena, const tl_rings *timers, tl_ring_source source, tl_rings *rings) {
    *rings = (tl_rings){.arena = arena,
                        .source = source,
                        .borrows_rings = source == TL_FROM_SWITCHES,
                        .pid = timers->pid,
                        .spares_children = timers->spares_children,
                        .cpu_count = timers->cpu_count,
                        .deepest_chain = timers->deepest_chain,
                        .stack_copy_size = SWITCH_STACK_COPY,
                        .wrapped = tl_arena_new(arena->diag)};
    if (rings->borrows_rings) rings->rings = timers->rings;
    // Each source takes as many descriptors as the timers, and some must be left for the recording.
    return watch_all_threads(rings, raise_descriptor_limit() / 4);
}

void tl_pause_rings(const tl_rings *rings, bool is_paused) {
    TL_EACH(const int, timer, &rings->timers) {
        ioctl(*timer, is_paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
    }
}

tl_timer_totals tl_stop_timers(tl_rings *rings) {
    tl_timer_totals totals = {0};
    TL_EACH(const int, timer, &rings->timers) {
        tl_timer_totals own = {0}; // As the kernel lays them out.
        ioctl(*timer, PERF_EVENT_IOC_DISABLE, 0);
        if (read(*timer, &own, sizeof own) <= 0) continue;
        totals.running += own.running;
        totals.lost += own.lost;
    }
    return totals;
}

void tl_close_rings(tl_rings *rings) {
    unmap_rings(rings);
    TL_EACH(const int, timer, &rings->timers) {
        close(*timer);
    }
    tl_arena_free(&rings->wrapped);
}

int64_t tl_rings_patience(const tl_rings *rings) {
    int64_t eighth = rings->period * (int64_t)(rings->ring_size / rings->stack_copy_size) / 8;
    return TL_MIN(eighth, LONGEST_PATIENCE);
}
