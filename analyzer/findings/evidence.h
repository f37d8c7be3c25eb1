// All that the rules may look at.
#pragma once

#include "model/ending.h"
#include "model/findings.h"
#include "model/profile.h"
#include "model/request_results.h"
#include "model/trace.h"
#include "model/waiting.h"

typedef struct {
    tl_trace_array traces; // Without the bare snapshots, whose events are the tracer's.
    int64_t duration;      // Of those.
    const tl_profile *cpu; // Empty without samples.
    int64_t cpu_time;
    // Another metric's profile takes time to build, so a rule asks for it only when it has something to
    // place. NULL on failure.
    const tl_profile *(*build_profile)(void *context, tl_metric metric);
    void *context;

    tl_waiting waiting;
    tl_requests_result requests;
    tl_gc_result gc;
    tl_leak_report leaks;
    tl_process_samples process_samples;
    tl_process_usage usage; // Its duration is 0 if it is not known.

    bool was_launched, ran_to_exit;
    const tl_ending *ending; // It lives as long as the findings.
} tl_evidence;

static inline const tl_profile *tl_profile_for(const tl_evidence *evidence, tl_metric metric) {
    return evidence->build_profile(evidence->context, metric);
}

static inline double tl_ratio(int64_t part, int64_t whole) {
    return whole > 0 ? (double)part / (double)whole : 0;
}

// Several threads may lose more than the recording lasts, but no more than all of it counts.
static inline double tl_share_of_time(const tl_evidence *evidence, int64_t time) {
    return tl_ratio(TL_MIN(time, evidence->duration), evidence->duration);
}

static inline double tl_per_second(const tl_evidence *evidence, int64_t count) {
    return tl_ratio(count, evidence->duration) * TL_NS_PER_SECOND;
}
