// The kernel's reports of threads that leave and get a processor, and of their stacks when they leave. Each
// report costs the program time, so either kind is paused while the program switches more than its budget
// allows.
#pragma once

#include "recorder/kernel/rings.h"

typedef struct {
    tl_rings rings;
    bool is_open, is_paused;
    int64_t per_second, credit; // In switches. The credit is scaled by a second's nanoseconds.
    int64_t updated;
} tl_switch_source;

typedef struct {
    tl_diag refusal; // Neither source is essential, so its errors are not the sampler's.
    tl_arena arena;
    tl_switch_source records; // They come through the timers' rings.
    tl_switch_source stacks;  // Only with the right to sample the kernel.
} tl_switches;

// Opens what the kernel allows. The struct must not move afterwards.
void tl_open_switches(const tl_rings *timers, tl_switches *switches);
void tl_close_switches(tl_switches *switches);
// Charges a source for the switches since the last call, and pauses or resumes it. True if it did either.
bool tl_charge_switches(tl_switch_source *source, int64_t count, int64_t now);

static inline bool tl_is_reporting(const tl_switch_source *source) {
    return source->is_open && !source->is_paused;
}
