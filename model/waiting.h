// How busy a program was, where its threads waited, and how its thread pool fared. Times are in nanoseconds.
#pragma once

#include "base/arena.h"

// With most of a core in use, the CPU time explains the run, however many other threads sleep beside it.
#define TL_MOST_CORES_WHEN_WAITING 0.75

enum {
    TL_MOST_WAIT_SITES = 5
};

// A place where threads were blocked: the innermost function of the user's, or else the innermost at all.
typedef struct {
    const char *function, *display;
    const char *file; // NULL when not known.
    uint32_t line;
    const char *call; // The framework's function that blocked, such as Task.Wait; may be NULL.
    int64_t time;     // Added up over threads.
    // That call waited while another thread compiled, loaded or ran a static constructor.
    bool is_for_runtime;
} tl_wait_site;

typedef struct {
    uint32_t threads_at_first, most_threads; // 0 if the pool was never seen.
    // For how long no worker was free, while at least as many were blocked as there are processors.
    int64_t exhausted;
    uint32_t threads_added; // While it was exhausted, which shows that work was queued.
    bool is_starved;
    bool sees_growth;   // Wait events alone do not, and then it may be starved all the same.
    tl_wait_site cause; // Where workers were blocked longest. Its `function` is NULL if they never were.
    // From a work item's queueing to its start. Only a capture with those events has any items.
    uint64_t work_items;
    int64_t median_delay, p99_delay, longest_delay;
} tl_thread_pool;

typedef struct {
    int64_t duration, running; // Both 0 when the CPU time was not looked at.
    bool knows_ready;
    bool has_waits; // Otherwise the rest is not known.
    int64_t ready;  // Threads could have run, but had no processor. Only the kernel tells.
    int64_t blocked, blocked_without_stack; // As the metric `wait` counts it: without parked threads.
    bool is_mostly_waiting;                 // Waiting explains more than CPU time does.
    tl_wait_site sites[TL_MOST_WAIT_SITES]; // The longest first.
    size_t site_count;
    tl_thread_pool pool;
} tl_waiting;

// With its strings. NULL when there is no memory.
tl_waiting *tl_copy_waiting(tl_arena *arena, const tl_waiting *waiting);
// Makes its strings the arena's.
bool tl_own_wait_strings(tl_arena *arena, tl_waiting *waiting);

// `waiting` may be NULL.
static inline bool tl_leads_with_waiting(const tl_waiting *waiting) {
    return waiting && (waiting->is_mostly_waiting || waiting->pool.is_starved);
}

static inline double tl_cores_used(const tl_waiting *waiting) {
    return waiting->duration ? (double)waiting->running / (double)waiting->duration : 0;
}
