// The kernel's reports of threads that leave and get a processor, and of their stacks when they leave. Each
// report costs the program time, so either kind is paused while the program switches more than its budget
// allows. Their count also tells the timers what they cost.
#pragma once

#include "recorder/kernel/timers.h"

typedef struct {
    tl_perf_events events;
    const tl_rings *rings;
    bool is_open, is_paused;
    int64_t per_second, credit; // In switches. The credit is scaled by a second's nanoseconds.
    int64_t updated;
} tl_switch_source;

typedef struct {
    tl_diag refusal; // Neither source is essential, so its errors are not the sampler's.
    tl_arena arena;
    tl_timers *timers;
    tl_switch_source records; // They come through the timers' rings.
    tl_switch_source stacks;  // Only with the right to sample the kernel.
    tl_rings stack_rings;     // A flood of stacks must not crowd out the timers' samples.
    struct {
        int64_t start, cpu_time, switches;
    } stretch; // Since the records were last resumed, or their credit was last full.
} tl_switches;

// Opens what the kernel allows. The struct must not move afterwards.
void tl_open_switches(tl_timers *timers, tl_switches *switches);
void tl_close_switches(tl_switches *switches);
// Charges for the switches since the last call, and pauses or resumes each source.
void tl_charge_switches(tl_switches *switches, int64_t count);

static inline bool tl_is_reporting(const tl_switch_source *source) {
    return source->is_open && !source->is_paused;
}
