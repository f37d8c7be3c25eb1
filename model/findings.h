// The few things about a recording that matter most. Times are in nanoseconds.
#pragma once

#include "model/ending.h"
#include "model/heap_results.h"

// Scripts see these codes: add to them, never rename one. Each has a rule in analyzer/findings/rules/.
// clang-format off
#define TL_FINDING_CODES(X) \
    X(CRASH, crash) X(MANAGED_LEAK, managed_leak) X(UNMANAGED_GROWTH, unmanaged_growth) \
    X(CPU_THROTTLED, cpu_throttled) X(LOCK_CONTENTION, lock_contention) \
    X(THREAD_POOL_STARVATION, thread_pool_starvation) X(REPEATED_QUERY, repeated_query) \
    X(SLOW_AWAIT, slow_await) \
    X(LARGE_OBJECT_CHURN, large_object_churn) X(GC_PRESSURE, gc_pressure) X(FRAGMENTATION, fragmentation) \
    X(EXCEPTION_STORM, exception_storm) X(REPEATED_COMPILATION, repeated_compilation) \
    X(SLOW_START, slow_start) X(MOSTLY_WAITING, mostly_waiting) X(HOT_CODE, hot_code)
// clang-format on

#define TL_FINDING_ENUMERATOR(code, rule) TL_FINDING_##code,
typedef enum {
    TL_FINDING_CODES(TL_FINDING_ENUMERATOR) TL_FINDING_CODE_COUNT
} tl_finding_code;

static inline const char *tl_finding_code_name(tl_finding_code code) {
#define TL_FINDING_NAME(code, rule) #code,
    static const char *const names[] = {TL_FINDING_CODES(TL_FINDING_NAME)};
    return names[code];
}

// A line of the user's where one is known, or else a function.
typedef struct {
    const char *function, *display; // NULL when not known.
    const char *file;               // NULL when not known.
    uint32_t line;
} tl_finding_place;

// A code with its arguments. What the figures stand for is said where each rule sets them.
typedef struct {
    tl_finding_code code;
    bool is_problem; // Otherwise it is a note.
    double cost;     // Up to 1, a share of the recording's time. What can end the program costs more.
    tl_finding_place place;
    int64_t amount, whole, part, count;
    const char *subject, *detail; // Names from the capture; may be NULL.
    const tl_leak *leak;
    const tl_ending *ending;
} tl_finding;

// What a recording may lack, so that some rules cannot be checked.
typedef enum {
    TL_LACKS_SAMPLES,
    TL_LACKS_EVENTS, // Collections, exceptions, lock waits and compilations.
    TL_LACKS_WAITS,
    TL_LACKS_REQUESTS,
    TL_LACKS_ALLOCATIONS,
    TL_LACKS_SNAPSHOTS,
    TL_LACKS_PROCESS,
    TL_LACKS_LOCK_EVENTS, // The flight recorder turned these two off.
    TL_LACKS_EXCEPTION_EVENTS,
    TL_GAP_COUNT
} tl_gap;

typedef struct {
    TL_ARRAY(tl_finding) findings; // Problems before notes, and each by falling cost.
    bool lacks[TL_GAP_COUNT];
    int64_t duration;
    size_t snapshots;
    const char *trigger; // The rule that saved the span; may be NULL.
} tl_explanation;

static inline size_t tl_problem_count(const tl_explanation *explanation) {
    size_t count = 0;
    TL_EACH(const tl_finding, finding, &explanation->findings) count += finding->is_problem;
    return count;
}
