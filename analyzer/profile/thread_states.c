#include "analyzer/profile/thread_states.h"

#include "dotnet/native_aot.h"
#include "dotnet/versions.h"

enum {
    // Without the version to go by, the evidence must be stronger.
    UNSURE_LEAST_SAMPLES = 50,
    UNSURE_RATIO = 20,
    WAIT_SITE_LEAST_SAMPLES = 100,
    WAIT_SITE_RATIO = 10,
};

static uint64_t count_external_in_managed_code(tl_stack_resolver *resolver) {
    const tl_trace *trace = resolver->trace;
    uint64_t count = 0;
    TL_EACH(const tl_tick_sample, sample, &trace->tick_samples) {
        if (sample->managed) continue;
        const tl_resolved_stack *stack =
            tl_resolve_stack(resolver, sample->stack, trace->ticks.items[sample->first]);
        if (!stack) break;
        if (stack->activity == TL_ACTIVITY_ORDINARY) count += sample->count;
    }
    return count;
}

// Some runtimes mark running threads as External. An idle program has few Managed samples too, so the sign is
// External samples whose leaf is ordinary managed code.
static bool marks_are_wrong(tl_stack_resolver *resolver) {
    const tl_trace *trace = resolver->trace;
    if (tl_mismarks_samples(trace->runtime_major))
        return count_external_in_managed_code(resolver) > trace->managed_samples;
    if (trace->runtime_major) return false;
    uint64_t suspect = count_external_in_managed_code(resolver);
    return suspect >= UNSURE_LEAST_SAMPLES && suspect > UNSURE_RATIO * trace->managed_samples;
}

static tl_mark_counts *count_marks(tl_arena *scratch, const tl_trace *trace) {
    tl_mark_counts *marks = TL_NEW(scratch, tl_mark_counts, trace->stacks.ends.count + 1);
    if (!marks) return NULL;
    TL_EACH(const tl_tick_sample, sample, &trace->tick_samples) {
        tl_mark_counts *counts = &marks[TL_MIN(sample->stack, trace->stacks.ends.count)];
        uint32_t *count = sample->managed ? &counts->managed : &counts->external;
        *count += TL_MIN(sample->count, UINT32_MAX - *count);
    }
    return marks;
}

bool tl_state_judge_begin(tl_stack_resolver *resolver, tl_state_judge *judge) {
    *judge = (tl_state_judge){.trace = resolver->trace, .is_estimate = marks_are_wrong(resolver)};
    if (!judge->is_estimate) judge->marks = count_marks(resolver->scratch, resolver->trace);
    return tl_ok(resolver->scratch->diag);
}

// A thread that wakes while the sampler has the runtime stopped is marked Managed, still at the instruction
// where it slept. Once the JIT has inlined the wait, only that stack's other samples show what it is.
static bool is_wait_site(const tl_state_judge *judge, uint32_t stack) {
    tl_mark_counts counts = judge->marks[TL_MIN(stack, judge->trace->stacks.ends.count)];
    return counts.external >= WAIT_SITE_LEAST_SAMPLES &&
           counts.external >= (uint64_t)WAIT_SITE_RATIO * counts.managed;
}

static bool is_running(const tl_state_judge *judge, const tl_tick_sample *sample, tl_activity leaf) {
    const tl_trace *trace = judge->trace;
    // NativeAOT marks no sample as running, and names no frame. Its user is told that all of them count.
    if (tl_is_native_aot(&trace->modules)) return true;
    if (leaf == TL_ACTIVITY_WAITING) return false;
    if (leaf == TL_ACTIVITY_COMPUTING) return true;
    if (!judge->is_estimate) return sample->managed && !is_wait_site(judge, sample->stack);
    if (leaf != TL_ACTIVITY_ORDINARY) return sample->managed && leaf != TL_ACTIVITY_NATIVE;
    // On some runtimes a thread that waits for a lock shows no frame of the wait.
    return !tl_wait_at(&trace->lock_waits, trace->thread_ids.items[sample->thread],
                       trace->ticks.items[sample->first + sample->count / 2]);
}

tl_sample_state tl_state_of(const tl_state_judge *judge, const tl_tick_sample *sample, tl_activity leaf) {
    return is_running(judge, sample, leaf) ? TL_STATE_RUNNING : TL_STATE_BLOCKED;
}
