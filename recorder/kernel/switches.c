#include "recorder/kernel/switches.h"

#include "base/os/time.h"
#include "base/units.h"
#include "recorder/kernel/blocked_threads.h"

enum {
    // A switch costs the program about 3 µs to report, and 7 µs more with its stack. So these are some 2% of
    // a core.
    RECORDS_PER_SECOND = 5000,
    STACKS_PER_SECOND = 1000,
    // These are in time at the full rate: how much credit can be saved up, and how much ends a pause.
    MOST_SAVED = 2 * TL_NS_PER_SECOND,
    ENOUGH_TO_RESUME = TL_NS_PER_SECOND / 2,
    // Pausing and resuming may take a hundredth of our time.
    PAUSE_PER_EFFORT = 100,
    // libc breaks the chain of frame pointers in most waits, so the copy must reach the user's frames.
    LARGE_STACK_COPY = 16 << 10,
    SMALL_STACK_COPY = 4 << 10,
    LARGEST_STACK_RING = 2 << 20,
};

static void open_source(const tl_switches *switches, tl_perf_source kind, int64_t per_second,
                        const tl_rings *rings, tl_switch_source *source) {
    tl_perf_features features = {.spares_children = switches->timers->events.plan.features.spares_children};
    *source = (tl_switch_source){.rings = rings,
                                 .per_second = per_second,
                                 .credit = per_second * MOST_SAVED,
                                 .updated = tl_os_monotonic_ns()};
    size_t copy = rings->ring_size >= LARGEST_STACK_RING ? LARGE_STACK_COPY : SMALL_STACK_COPY;
    source->is_open =
        tl_open_perf_events(NULL, rings, (tl_perf_plan){kind, 0, copy, features}, &source->events);
}

static void begin_stretch(tl_switches *switches) {
    switches->stretch.start = tl_os_monotonic_ns();
    switches->stretch.cpu_time = tl_cpu_time_of(switches->timers->rings.pid);
    switches->stretch.switches = 0;
}

void tl_open_switches(tl_timers *timers, tl_switches *switches) {
    switches->arena = tl_arena_new(&switches->refusal);
    switches->timers = timers;
    begin_stretch(switches);
    open_source(switches, TL_FROM_SWITCHES, RECORDS_PER_SECOND, &timers->rings, &switches->records);
    if (switches->records.is_open && timers->events.plan.features.samples_kernel &&
        tl_open_rings(&switches->arena, timers->rings.pid, LARGEST_STACK_RING, &switches->stack_rings))
        open_source(switches, TL_FROM_SWITCH_STACKS, STACKS_PER_SECOND, &switches->stack_rings,
                    &switches->stacks);
    if (!switches->stacks.is_open) tl_close_rings(&switches->stack_rings);
}

void tl_close_switches(tl_switches *switches) {
    tl_close_perf_events(&switches->records.events);
    tl_close_perf_events(&switches->stacks.events);
    tl_close_rings(&switches->stack_rings);
    tl_arena_free(&switches->arena);
    tl_diag_free(&switches->refusal);
}

// Even a paused event on a thread slows its switches. So where the timers are not on threads, it is closed.
static void set_paused(const tl_switches *switches, tl_switch_source *source, bool is_paused) {
    if (!source->is_open) return;
    int64_t start = tl_os_monotonic_ns();
    tl_perf_events *events = &source->events;
    if (is_paused && !tl_has_thread_timers(switches->timers))
        tl_close_perf_events(events);
    else if (events->descriptors.count)
        tl_pause_perf_events(events, is_paused);
    else if (!is_paused)
        is_paused = !tl_open_perf_events(NULL, source->rings, events->plan, events);
    source->is_paused = is_paused;
    int64_t effort = TL_MIN(tl_os_monotonic_ns() - start, MOST_SAVED);
    if (is_paused) source->credit -= effort * PAUSE_PER_EFFORT * source->per_second;
}

// True if the source is to be paused or resumed.
static bool charge(tl_switch_source *source, int64_t count) {
    int64_t now = tl_os_monotonic_ns();
    source->credit += TL_MIN(now - source->updated, MOST_SAVED) * source->per_second;
    source->credit -= source->is_paused ? 0 : count * TL_NS_PER_SECOND;
    source->credit = TL_MIN(source->credit, source->per_second * MOST_SAVED);
    source->updated = now;
    return source->is_paused ? source->credit >= source->per_second * ENOUGH_TO_RESUME : source->credit < 0;
}

// Switches that are within the budget are too few to matter to the timers.
static void end_stretch(tl_switches *switches, bool is_over_budget) {
    int64_t cpu_time = tl_cpu_time_of(switches->timers->rings.pid) - switches->stretch.cpu_time;
    if (cpu_time >= 0)
        tl_fit_timers(switches->timers, is_over_budget ? switches->stretch.switches : 0, cpu_time,
                      tl_os_monotonic_ns() - switches->stretch.start);
    begin_stretch(switches);
}

// Stacks are of no use without records, and their switches could not be counted.
static void pause_both(tl_switches *switches) {
    tl_pause_perf_events(&switches->stacks.events, true);
    end_stretch(switches, true);
    set_paused(switches, &switches->stacks, true);
    set_paused(switches, &switches->records, true);
}

void tl_charge_switches(tl_switches *switches, int64_t count) {
    tl_switch_source *records = &switches->records, *stacks = &switches->stacks;
    switches->stretch.switches += count;
    bool changes = charge(records, count);
    if (changes && records->is_paused) {
        set_paused(switches, records, false);
        begin_stretch(switches);
    } else if (changes) {
        pause_both(switches);
    } else if (records->credit == records->per_second * MOST_SAVED) {
        end_stretch(switches, false);
    }
    if (!records->is_paused && stacks->is_open && charge(stacks, count))
        set_paused(switches, stacks, !stacks->is_paused);
}
