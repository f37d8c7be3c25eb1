#include "library/waiting.h"

#include "analyzer/waiting/summary.h"
#include "base/saturate.h"
#include "library/symbols.h"
#include "model/kernel_samples.h"

// A trace goes on while its methods are listed, but the samplers have stopped by then.
static int64_t sampled_time(const tl_trace *trace) {
    if (trace->kernel) return trace->kernel->capture->duration_ns;
    return trace->ticks.count ? TL_LAST(&trace->ticks) : 0;
}

static tl_waiting measure_running(const tl_trace_set *set, const tl_profile *cpu) {
    tl_waiting waiting = {0};
    TL_EACH_SAMPLE(sample, cpu)
    waiting.running = tl_add_saturating(waiting.running, tl_sample_weight(cpu, sample));
    TL_EACH(tl_trace *const, trace, &set->traces)
        waiting.duration = tl_add_saturating(waiting.duration, sampled_time(*trace));
    return waiting;
}

void tl_add_running_time(const tl_trace_set *set, const tl_profile *cpu, tl_waiting *waiting) {
    tl_waiting measured = measure_running(set, cpu);
    waiting->running = measured.running;
    waiting->duration = measured.duration;
    waiting->is_mostly_waiting = tl_is_mostly_waiting(waiting);
}

bool tl_waiting_of(tl_arena *arena, const tl_trace_set *set, const tl_profile *cpu, tl_waiting *waiting) {
    *waiting = measure_running(set, cpu);
    return tl_sum_up_waiting(arena, &set->traces, tl_symbol_finder_of(set->symbols), waiting);
}

// The runtime's samples would all be resolved a second time, which only an idle program is worth. That
// needs their whole stacks.
static bool is_worth_summing(const tl_trace_set *set, const tl_waiting *waiting) {
    TL_EACH(tl_trace *const, trace, &set->traces) {
        if ((*trace)->ticks.count &&
            ((*trace)->stacks.most_frames || tl_cores_used(waiting) >= TL_MOST_CORES_WHEN_WAITING))
            return false;
    }
    return true;
}

const tl_waiting *tl_waiting_beside(tl_arena *arena, const tl_trace_set *set, const tl_profile *profile) {
    bool is_cpu = profile->metric == TL_METRIC_CPU;
    if (set->pprofs.count || !profile->parts.count || !(is_cpu || profile->metric == TL_METRIC_WAIT))
        return NULL;
    tl_waiting *waiting = TL_NEW(arena, tl_waiting, 1);
    if (!waiting) return NULL;
    if (is_cpu) *waiting = measure_running(set, profile);
    if (is_cpu && !is_worth_summing(set, waiting)) return waiting;
    return tl_sum_up_waiting(arena, &set->traces, tl_symbol_finder_of(set->symbols), waiting) ? waiting
                                                                                              : NULL;
}
