#include "recorder/kernel/timers.h"

#include "base/os/time.h"
#include "base/units.h"

enum {
    // Half a second of samples. Reading a library's symbols on a busy machine can take over a tenth.
    LARGEST_RING = 16 << 20,
    LARGE_STACK_COPY = 32 << 10, // For large rings.
    USUAL_STACK_COPY = 16 << 10,
    FULL_COPY_PERIOD = TL_NS_PER_MS, // Faster sampling copies less, so that the rings last as long.
    SMALLEST_STACK_COPY = 8 << 10,
    LONGEST_PATIENCE = 50 * TL_NS_PER_MS,

    // At 5 µs a switch, a program that runs for less than this between two loses over 2.5%.
    SHORT_RUN = 200 * 1000,
    // Primes, so that samples do not fall in step with the program's own timers. A thread's timer is dear
    // only while it is the next that the processor must fire, so it needs the longer period.
    CPU_TIMER_PERIODS = 7,
    THREAD_TIMER_PERIODS = 11,
    // A CPU's timer also interrupts other programs, so ours must use this part of the machine.
    MACHINE_SHARE_DIVISOR = 4,
};

bool tl_open_timers(tl_arena *arena, int pid, int64_t period, tl_timers *timers) {
    timers->period = period;
    if (!tl_open_rings(arena, pid, LARGEST_RING, &timers->rings)) return false;
    int64_t full_copy = timers->rings.ring_size >= TL_LARGE_RING ? LARGE_STACK_COPY : USUAL_STACK_COPY;
    int64_t copy = full_copy * TL_MIN(period, FULL_COPY_PERIOD) / FULL_COPY_PERIOD;
    tl_perf_plan plan = {TL_FROM_THREAD_TIMERS,
                         period,
                         (size_t)TL_MAX(copy, SMALLEST_STACK_COPY) & ~(size_t)7,
                         {.counts_losses = true, .spares_children = true, .samples_kernel = true}};
    return tl_open_perf_events(arena->diag, &timers->rings, plan, &timers->events);
}

void tl_close_timers(tl_timers *timers) {
    tl_close_perf_events(&timers->events);
    tl_close_rings(&timers->rings);
}

int64_t tl_timers_patience(const tl_timers *timers) {
    const tl_perf_plan *plan = &timers->events.plan;
    size_t usual_room = TL_MIN(timers->rings.ring_size, TL_LARGE_RING);
    int64_t eighth = plan->period * (int64_t)(usual_room / plan->stack_copy_size) / 8;
    return TL_MIN(eighth, LONGEST_PATIENCE);
}

// The new timers start before the old ones end, so that no mapping and no thread is missed.
static bool replace_timers(tl_timers *timers, tl_perf_source source, int64_t periods) {
    tl_perf_plan plan = timers->events.plan;
    plan.source = source;
    plan.period = periods * timers->period;
    tl_perf_events next;
    if (!tl_open_perf_events(NULL, &timers->rings, plan, &next)) return false;
    timers->changed_at = tl_os_monotonic_ns();
    timers->lost_earlier += tl_read_timers(&timers->events).lost;
    tl_close_perf_events(&timers->events);
    timers->events = next;
    timers->is_sparse = periods > 1;
    timers->was_ever_sparse = true;
    return true;
}

static bool thin_timers(tl_timers *timers, bool fills_machine) {
    return (fills_machine && replace_timers(timers, TL_FROM_CPU_TIMERS, CPU_TIMER_PERIODS)) ||
           replace_timers(timers, TL_FROM_THREAD_TIMERS, THREAD_TIMER_PERIODS);
}

// The two bounds are apart, so that a program near them does not go back and forth. A change that fails,
// for want of descriptors, is not tried again.
void tl_fit_timers(tl_timers *timers, int64_t switches, int64_t cpu_time, int64_t elapsed) {
    if (timers->keeps_rate) return;
    if (timers->is_sparse && cpu_time >= switches * 2 * SHORT_RUN)
        timers->keeps_rate = !replace_timers(timers, TL_FROM_THREAD_TIMERS, 1);
    else if (!timers->is_sparse && cpu_time < switches * SHORT_RUN)
        timers->keeps_rate =
            !thin_timers(timers, cpu_time * MACHINE_SHARE_DIVISOR >= elapsed * timers->rings.cpu_count);
}

uint32_t tl_periods_of(const tl_timers *timers, const tl_kernel_record *sample) {
    int64_t periods = (sample->sample.period + timers->period / 2) / timers->period;
    bool is_of_current = (periods > 1) == timers->is_sparse;
    return is_of_current == (sample->time >= timers->changed_at) ? (uint32_t)TL_MAX(periods, 1) : 0;
}

tl_timer_totals tl_stop_timers(const tl_timers *timers) {
    tl_pause_perf_events(&timers->events, true);
    tl_timer_totals totals = tl_read_timers(&timers->events);
    totals.lost += timers->lost_earlier;
    return totals;
}
