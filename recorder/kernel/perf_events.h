// The kernel's events, which write to the rings. A set has one for each thread and CPU, which new threads
// inherit, or else one for each CPU.
#pragma once

#include "recorder/kernel/rings.h"

typedef enum {
    TL_FROM_THREAD_TIMERS,
    TL_FROM_CPU_TIMERS,    // They fire in every process, and cost nothing when threads switch.
    TL_FROM_SWITCHES,      // A record when a thread leaves or gets a processor.
    TL_FROM_SWITCH_STACKS, // A sample when it leaves one.
} tl_perf_source;

// What the kernel has and allows. Opening the first timer clears those that it refuses.
typedef struct {
    bool counts_losses, spares_children; // From Linux 6.0, and from 5.13.
    bool samples_kernel;                 // It takes more rights than sampling the program's own code.
} tl_perf_features;

typedef struct {
    tl_perf_source source;
    int64_t period; // In nanoseconds.
    size_t stack_copy_size;
    tl_perf_features features;
} tl_perf_plan;

typedef struct {
    tl_perf_plan plan;
    tl_arena arena;
    TL_ARRAY(int) descriptors;  // Empty while the set is closed.
    tl_u32_array first_threads; // Those that existed when it was opened.
} tl_perf_events;

// The error says why the kernel refused, and what would help. `diag` may be NULL.
bool tl_open_perf_events(tl_diag *diag, const tl_rings *rings, tl_perf_plan plan, tl_perf_events *events);
void tl_pause_perf_events(const tl_perf_events *events, bool is_paused);
void tl_close_perf_events(tl_perf_events *events);

typedef struct {
    int64_t running; // In nanoseconds, with the time in the kernel. Unless `spares_children`, theirs too.
    uint64_t lost;   // 0 if the kernel is too old to tell.
} tl_timer_totals;

tl_timer_totals tl_read_timers(const tl_perf_events *timers);
