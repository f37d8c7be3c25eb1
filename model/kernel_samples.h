// What the kernel's sampler saw of one process. A thread is sampled only while it runs, so there are no
// ticks.
#pragma once

#include "base/units.h"
#include "model/trace.h"

typedef struct {
    int64_t time;
    uint32_t thread_id;
    uint32_t stack; // May be TL_NONE.
    uint32_t periods;
} tl_kernel_sample;

// The sample file's own event, which stands for one tl_off_cpu_span.
#define TL_THREADS_PROVIDER "Tracelift.Threads"
enum {
    TL_OFF_CPU_EVENT = 1
};

// Why a thread was not on a processor. The numbers are those in the sample file.
typedef enum {
    TL_OFF_CPU_BLOCKED,
    TL_OFF_CPU_READY,
    TL_OFF_CPU_UNWATCHED, // It may have been doing anything: the recorder had paused to spare the program.
    TL_OFF_CPU_KINDS
} tl_off_cpu_kind;

// A thread ran between two of these.
typedef struct {
    int64_t start, end;
    uint32_t thread_id;
    uint32_t stack; // Among the samples' stacks; may be TL_NONE.
    tl_off_cpu_kind kind;
} tl_off_cpu_span;

typedef TL_ARRAY(tl_off_cpu_span) tl_off_cpu_array;

struct tl_kernel_samples {
    const tl_capture *capture; // The one that held them. Times here count from its start.
    int64_t period;
    TL_ARRAY(tl_kernel_sample) samples; // In time order.
    tl_off_cpu_array off_cpu;           // Ordered by thread, then time. Empty unless switches were recorded.
    tl_raw_stacks stacks;
    // A mapping's name is its path. A symbol's `module_id` is the index of its mapping.
    tl_code_array mappings, symbols;
};

static inline bool tl_has_switches(const tl_trace *trace) {
    return trace->kernel && trace->kernel->off_cpu.count;
}

// What to add to the times of a trace's kernel samples to put them on the trace's clock.
static inline int64_t tl_kernel_clock_shift(const tl_trace *trace) {
    return trace->kernel->capture->start_clock_ns - trace->capture.start_clock_ns;
}

// The runtime sends its events ten times a second, so its death loses none that is older than this.
#define TL_LOST_TIME_NS (INT64_C(250) * TL_NS_PER_MS)

// After a kill, later samples may be of methods whose events never came. The time is on the samples' clock.
static inline int64_t tl_end_of_sure_samples(const tl_trace *trace) {
    return TL_MAX(trace->kernel->capture->duration_ns - TL_LOST_TIME_NS,
                  trace->last_own_event - tl_kernel_clock_shift(trace));
}
