// The process as the operating system saw it, from time to time: beside the managed heap and the stacks.
#pragma once

#include "base/array.h"

#define TL_PROCESS_SAMPLES_FILE "process.csv"

// The members of a sample, which are also the file's columns. What is not known is -1.
// clang-format off
#define TL_PROCESS_COLUMNS(X) \
    X(clock_ns)             /* On the clock of tl_capture's `start_clock_ns`. */ \
    X(resident_bytes) \
    X(anonymous_bytes)      /* The resident part that no file backs: the managed and native heaps. */ \
    X(swap_bytes) \
    X(user_ns)              /* CPU time since the process began, in steps of 10 ms. */ \
    X(system_ns) \
    X(threads) \
    X(memory_limit)         /* Of its control group, if that has one. */ \
    X(memory_used)          /* By that whole group. */ \
    X(cpu_limit_millicores) \
    X(throttled_ns)         /* How long that limit has held the group back, since the group began. */ \
    X(before_snapshot)      /* 1 just before a heap snapshot, whose own buffer swells the sizes for a while. */ \
    X(probe_ns)             /* How long a fixed piece of work took on a core that the process was using. */
// clang-format on

#define TL_PROCESS_MEMBER(name) int64_t name;
typedef struct {
    TL_PROCESS_COLUMNS(TL_PROCESS_MEMBER)
} tl_process_sample;

typedef TL_ARRAY(tl_process_sample) tl_process_samples; // In time order.

// What the process used between its first and last samples.
typedef struct {
    int64_t duration_ns, user_ns, system_ns;
    int64_t throttled_ns; // -1 without a CPU limit.
} tl_process_usage;

// False unless two samples have CPU times.
bool tl_usage_of_process(const tl_process_samples *samples, tl_process_usage *usage);
// The speed probe's time at the machine's mean speed; 0 if there is none.
double tl_mean_probe(const tl_process_samples *samples);
