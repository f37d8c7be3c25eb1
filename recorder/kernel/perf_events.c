#include "recorder/kernel/perf_events.h"

#include "base/map.h"

#include <dirent.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    EVERY_THREAD = -1,
    MOST_LISTINGS = 8,
    SPARE_DESCRIPTORS = 256,
    REGISTERS = 1 << 6 | 1 << 7 | 1 << 8, // bp, sp and ip
    READ_LOST = 1 << 4,                   // PERF_FORMAT_LOST, which older headers lack.
};

static bool is_about_switches(tl_perf_source source) {
    return source == TL_FROM_SWITCHES || source == TL_FROM_SWITCH_STACKS;
}

static void watch_switches_instead(tl_perf_source source, struct perf_event_attr *attributes) {
    attributes->mmap = attributes->mmap2 = attributes->comm = attributes->task = 0;
    attributes->context_switch = attributes->exclude_kernel = source == TL_FROM_SWITCHES;
    attributes->config = source == TL_FROM_SWITCHES ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CONTEXT_SWITCHES;
    attributes->sample_period = 1;
}

static int open_event(const tl_perf_plan *plan, int tid, unsigned cpu) {
    struct perf_event_attr attributes = {
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)plan->period,
        .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD |
                       PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .read_format = plan->features.counts_losses ? READ_LOST : 0,
        .inherit = tid != EVERY_THREAD,
        .inherit_thread = tid != EVERY_THREAD && plan->features.spares_children,
        .exclude_kernel = !plan->features.samples_kernel,
        .exclude_hv = 1,
        .exclude_idle = 1,
        .exclude_callchain_kernel = 1,
        .mmap = 1,
        .mmap2 = 1,
        .comm = 1,
        .task = 1,
        .sample_id_all = 1,
        .sample_regs_user = REGISTERS,
        .sample_stack_user = (uint32_t)plan->stack_copy_size,
    };
    if (is_about_switches(plan->source)) watch_switches_instead(plan->source, &attributes);
    return tl_open_software_event(&attributes, tid, cpu);
}

// A kernel does not say which feature it lacks, so they are given up from the newest. False when none is
// left.
static bool give_up_feature(tl_perf_features *features, int error) {
    bool *feature = features->counts_losses ? &features->counts_losses : &features->spares_children;
    if (error == EACCES || error == EPERM)
        feature = &features->samples_kernel;
    else if (error != EINVAL)
        return false;
    if (!*feature) return false;
    *feature = false;
    return true;
}

static bool explain_refusal(tl_perf_events *events, const tl_rings *rings, int error) {
    return tl_explain_perf_refusal(&events->arena, rings->pid, error);
}

// A thread that has ended meanwhile is no failure.
static bool watch_thread(tl_perf_events *events, const tl_rings *rings, int tid) {
    if (!TL_RESERVE(&events->arena, &events->descriptors, rings->cpu_count)) return false;
    tl_perf_plan *plan = &events->plan;
    for (unsigned cpu = 0; cpu < rings->cpu_count; cpu++) {
        if (!rings->rings[cpu].memory) continue;
        int event = open_event(plan, tid, cpu);
        bool is_first = plan->source == TL_FROM_THREAD_TIMERS && !events->descriptors.count;
        while (event < 0 && is_first && give_up_feature(&plan->features, errno))
            event = open_event(plan, tid, cpu);
        if (event < 0 && errno == ESRCH) return true;
        if (event < 0 && errno == ENODEV) continue;
        if (event < 0) return explain_refusal(events, rings, errno);
        events->descriptors.items[events->descriptors.count++] = event;
        if (ioctl(event, PERF_EVENT_IOC_SET_OUTPUT, rings->rings[cpu].descriptor) != 0)
            return explain_refusal(events, rings, errno);
    }
    return true;
}

// Returns how many descriptors a set may have. Those of switches must leave room for the recording.
static rlim_t raise_descriptor_limit(tl_perf_source source) {
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    rlim_t free = limit.rlim_max - TL_MIN(limit.rlim_max, SPARE_DESCRIPTORS);
    return is_about_switches(source) ? free / 4 : free;
}

static bool watch_new_threads(tl_perf_events *events, const tl_rings *rings, tl_map *known) {
    rlim_t most = raise_descriptor_limit(events->plan.source);
    DIR *threads = opendir(tl_proc_file(rings->pid, "task").text);
    if (!threads) return explain_refusal(events, rings, errno == ENOENT ? ESRCH : errno);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(threads));) {
        uint32_t tid = (uint32_t)strtoul(entry->d_name, NULL, 10);
        if (tid && tl_map_get(known, tid) == TL_NONE)
            ok = tl_map_put(&events->arena, known, tid, 0) &&
                 TL_PUSH(&events->arena, &events->first_threads, tid) &&
                 watch_thread(events, rings, (int)tid) &&
                 (events->descriptors.count <= most || explain_refusal(events, rings, EMFILE));
    }
    closedir(threads);
    return ok;
}

// A thread that was not yet watched may start another, so look again until there is no new one.
static bool watch_all_threads(tl_perf_events *events, const tl_rings *rings) {
    tl_map known = {0};
    for (size_t listings = 0, before = 1; listings < MOST_LISTINGS && known.count != before; listings++) {
        before = known.count;
        if (!watch_new_threads(events, rings, &known)) return false;
    }
    return true;
}

bool tl_open_perf_events(tl_diag *diag, const tl_rings *rings, tl_perf_plan plan, tl_perf_events *events) {
    tl_diag ignored = {0};
    *events = (tl_perf_events){plan, .arena = tl_arena_new(diag ? diag : &ignored)};
    bool ok = (plan.source == TL_FROM_CPU_TIMERS ? watch_thread(events, rings, EVERY_THREAD)
                                                 : watch_all_threads(events, rings)) &&
              (events->descriptors.count || explain_refusal(events, rings, ESRCH));
    events->arena.diag = rings->arena->diag;
    tl_diag_free(&ignored);
    if (!ok) tl_close_perf_events(events);
    return ok;
}

void tl_pause_perf_events(const tl_perf_events *events, bool is_paused) {
    TL_EACH(const int, event, &events->descriptors) {
        ioctl(*event, is_paused ? PERF_EVENT_IOC_DISABLE : PERF_EVENT_IOC_ENABLE, 0);
    }
}

tl_timer_totals tl_read_timers(const tl_perf_events *timers) {
    tl_timer_totals totals = {0};
    TL_EACH(const int, timer, &timers->descriptors) {
        tl_timer_totals own = {0}; // As the kernel lays them out.
        if (read(*timer, &own, sizeof own) <= 0) continue;
        totals.running += own.running;
        totals.lost += own.lost;
    }
    return totals;
}

void tl_close_perf_events(tl_perf_events *events) {
    TL_EACH(const int, event, &events->descriptors) {
        close(*event);
    }
    tl_arena_free(&events->arena);
    *events = (tl_perf_events){.plan = events->plan};
}
