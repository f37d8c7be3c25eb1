// The timers that take the samples. Usually each thread has its own. The kernel stops and starts those at
// every switch of threads, which takes some 5 µs in a virtual machine. So a program that switches very often
// gets sparse timers instead, each of whose samples stands for several periods.
#pragma once

#include "recorder/kernel/perf_events.h"

typedef struct {
    tl_rings rings;
    tl_perf_events events;
    int64_t period;
    bool keeps_rate;
    bool is_sparse, was_ever_sparse;
    int64_t changed_at;
    uint64_t lost_earlier; // By the timers that were replaced.
} tl_timers;

// `period` is in nanoseconds of a thread's running. Close the timers even if this fails.
bool tl_open_timers(tl_arena *arena, int pid, int64_t period, tl_timers *timers);
void tl_close_timers(tl_timers *timers);
// How long a ring can safely be left unread, in nanoseconds.
int64_t tl_timers_patience(const tl_timers *timers);

// Takes what the program did lately, and changes the timers if that calls for it. Times are in nanoseconds.
void tl_fit_timers(tl_timers *timers, int64_t switches, int64_t cpu_time, int64_t elapsed);
// How many periods the sample stands for. 0 if other timers were in charge then.
uint32_t tl_periods_of(const tl_timers *timers, const tl_kernel_record *sample);
tl_timer_totals tl_stop_timers(const tl_timers *timers);

static inline bool tl_has_thread_timers(const tl_timers *timers) {
    return timers->events.plan.source == TL_FROM_THREAD_TIMERS;
}
