#include "analyzer/profile/sampled_time.h"

#include "base/units.h"

enum {
    LEAST_CAP_NS = 10 * TL_NS_PER_MS,
    CAP_IN_TICKS = 5,
    MISMARKING_RUNTIME = 9,
    NEWEST_KNOWN_RUNTIME = 10,
    // Without the version to go by, the evidence must be stronger.
    UNSURE_LEAST_SAMPLES = 50,
    UNSURE_RATIO = 20,
    WAIT_SITE_LEAST_SAMPLES = 100,
    WAIT_SITE_RATIO = 10,
    PROGRESS_EVERY = 1 << 14,
};

// Finds the value bit by bit from the top, which is quicker than sorting and needs no memory.
static int64_t median_tick(const tl_trace *trace) {
    const int64_t *ticks = trace->ticks.items;
    size_t gaps = trace->ticks.count - 1;
    if (!gaps)
        return trace->capture.sampling_interval_ns > 0 ? trace->capture.sampling_interval_ns : TL_NS_PER_MS;
    int64_t median = 0, twice_the_mean = 2 * ((ticks[gaps] - ticks[0]) / (int64_t)gaps + 1);
    for (int64_t bit = INT64_C(1) << 61; bit; bit /= 2) {
        if (bit > twice_the_mean) continue;
        size_t shorter = 0;
        for (size_t i = 0; i < gaps; i++) shorter += ticks[i + 1] - ticks[i] < median + bit;
        if (shorter <= (gaps - 1) / 2) median += bit;
    }
    return median;
}

// A tick weighs the time since the one before, up to a cap: nobody saw what ran during a long gap.
// During a heap snapshot nothing ran.
static bool add_ticks(tl_profile *profile, const tl_trace *trace, tl_profile_quality *quality) {
    int64_t median = median_tick(trace), cap = TL_MAX(LEAST_CAP_NS, CAP_IN_TICKS * median);
    int64_t start = TL_LAST(&profile->parts).start, previous = trace->ticks.items[0] - median;
    if (!profile->period) profile->period = median;
    profile->has_ticks = true;
    size_t pause = 0;
    TL_EACH(const int64_t, tick, &trace->ticks) {
        int64_t weight = TL_MIN(*tick - previous, cap);
        for (; pause < trace->paused_ticks.count &&
               trace->ticks.items + trace->paused_ticks.items[pause] == tick;
             pause++)
            weight = TL_MIN(weight, median);
        quality->capped_ns += *tick - previous - weight;
        previous = *tick;
        if (!tl_profile_add_moment(profile, start + *tick, weight)) return false;
    }
    int64_t most = 0;
    if (__builtin_mul_overflow(TL_LAST(&profile->weight_sums),
                               (int64_t)(profile->threads.count + trace->thread_ids.count), &most))
        return tl_fail(profile->arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "%s has impossible timestamps. Record it again.", trace->capture.name);
    return true;
}

// .NET 9 marks running threads as External. An idle program has few Managed samples too, so the sign is
// External samples whose leaf is ordinary managed code.
static bool marks_are_wrong(tl_stack_resolver *resolver) {
    const tl_trace *trace = resolver->trace;
    bool suspect = trace->runtime_major == MISMARKING_RUNTIME;
    if (!suspect && trace->runtime_major && trace->runtime_major <= NEWEST_KNOWN_RUNTIME) return false;
    uint64_t ordinary = 0;
    TL_EACH(const tl_sampled_run, run, &trace->runs) {
        if (run->managed) continue;
        const tl_resolved_stack *stack =
            tl_resolve_stack(resolver, run->stack, trace->ticks.items[run->first]);
        if (!stack) return false;
        if (stack->activity == TL_ACTIVITY_ORDINARY) ordinary += run->count;
    }
    if (suspect) return ordinary > trace->managed_samples;
    return ordinary >= UNSURE_LEAST_SAMPLES && ordinary > UNSURE_RATIO * trace->managed_samples;
}

// On some runtimes a thread that waits for a lock shows no frame of the wait.
static bool waits_for_lock(const tl_trace *trace, uint64_t thread_id, int64_t time) {
    size_t low = 0;
    for (size_t high = trace->lock_waits.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const tl_lock_wait *wait = &trace->lock_waits.items[middle];
        if (wait->thread_id < thread_id || (wait->thread_id == thread_id && wait->start <= time))
            low = middle + 1;
        else
            high = middle;
    }
    return low && trace->lock_waits.items[low - 1].thread_id == thread_id &&
           time <= trace->lock_waits.items[low - 1].end;
}

typedef struct {
    uint64_t managed, external;
} mark_counts;

// By raw stack, and one more for "no stack".
static mark_counts *count_marks(tl_arena *scratch, const tl_trace *trace) {
    mark_counts *marks = TL_NEW(scratch, mark_counts, trace->stacks.ends.count + 1);
    if (!marks) return NULL;
    TL_EACH(const tl_sampled_run, run, &trace->runs) {
        mark_counts *counts = &marks[TL_MIN(run->stack, trace->stacks.ends.count)];
        *(run->managed ? &counts->managed : &counts->external) += run->count;
    }
    return marks;
}

// A thread that wakes while the sampler has the runtime stopped is marked Managed, still at the instruction
// where it slept. Once the JIT has inlined the wait, only that stack's other samples show what it is.
static bool is_wait_site(const tl_trace *trace, const mark_counts *marks, uint32_t stack) {
    mark_counts counts = marks[TL_MIN(stack, trace->stacks.ends.count)];
    return counts.external >= WAIT_SITE_LEAST_SAMPLES && counts.external >= WAIT_SITE_RATIO * counts.managed;
}

// `marks` is NULL when they are wrong, and busy time must be estimated.
static bool is_busy(const tl_trace *trace, const tl_sampled_run *run, tl_activity activity,
                    const mark_counts *marks) {
    if (activity == TL_ACTIVITY_WAITING) return false;
    if (activity == TL_ACTIVITY_COMPUTING) return true;
    if (marks) return run->managed && !is_wait_site(trace, marks, run->stack);
    if (activity != TL_ACTIVITY_ORDINARY) return run->managed && activity != TL_ACTIVITY_NATIVE;
    return !waits_for_lock(trace, trace->thread_ids.items[run->thread],
                           trace->ticks.items[run->first + run->count / 2]);
}

// Each snapshot's sessions make the runtime run its tracer's managed code, on a thread of its own.
static bool serves_snapshot(const tl_profile *profile, const tl_trace *trace, uint32_t stack) {
    if (!trace->paused_ticks.count) return false;
    tl_stack frames = tl_profile_stack(profile, stack);
    const char *root =
        profile->functions.items[profile->frames.items[frames.frames[frames.depth - 1]].function].name;
    return strcmp(root, "System.Diagnostics.Tracing.EventPipeEventProvider.Callback") == 0 ||
           strcmp(root, "System.Diagnostics.Tracing.EventProvider.EtwEnableCallBack") == 0;
}

static int compare_runs(const void *left, const void *right) {
    const tl_run *a = left, *b = right;
    return a->first != b->first ? TL_COMPARE(a->first, b->first) : TL_COMPARE(a->thread, b->thread);
}

typedef struct {
    tl_profile *profile;
    tl_stack_resolver *resolver;
    const mark_counts *marks;
    tl_profile_quality *quality;
    bool split_any;
} run_builder;

// Other code may take over an address in the middle of a run, which then becomes two.
static bool add_run(run_builder *builder, tl_sampled_run rest) {
    tl_profile *profile = builder->profile;
    const tl_trace *trace = builder->resolver->trace;
    while (rest.count) {
        const int64_t *ticks = trace->ticks.items + rest.first;
        const tl_resolved_stack *stack = tl_resolve_stack(builder->resolver, rest.stack, ticks[0]);
        if (!stack) return false;
        tl_sampled_run run = rest;
        if (ticks[run.count - 1] >= stack->validity.until) {
            run.count = (uint32_t)tl_count_up_to(ticks, run.count, stack->validity.until - 1);
            builder->split_any = true;
        }
        rest.first += run.count;
        rest.count -= run.count;

        builder->quality->frames += (uint64_t)run.count * tl_raw_stack(&trace->stacks, run.stack).depth;
        builder->quality->unknown_frames += (uint64_t)run.count * stack->unknown_frames;
        if (stack->is_cut) builder->quality->cut_samples += run.count;
        bool counts =
            profile->metric == TL_METRIC_WALL || (is_busy(trace, &run, stack->activity, builder->marks) &&
                                                  !serves_snapshot(profile, trace, stack->stack));
        tl_run_array *runs = counts ? &profile->runs : &profile->idle_runs;
        tl_run added = {TL_LAST(&profile->parts).first_moment + run.first, run.count, stack->stack,
                        (uint32_t)profile->threads.count + run.thread};
        if (!TL_PUSH(profile->arena, runs, added)) return false;
    }
    return true;
}

static bool add_runs(tl_profile *profile, tl_stack_resolver *resolver, bool estimate,
                     tl_profile_quality *quality) {
    const tl_trace *trace = resolver->trace;
    run_builder builder = {.profile = profile, .resolver = resolver, .quality = quality};
    if (!estimate && !(builder.marks = count_marks(resolver->scratch, trace))) return false;
    for (size_t i = 0; i < trace->runs.count; i++) {
        if (i % PROGRESS_EVERY == 0) tl_progress(profile->arena->diag, "Naming frames", i, trace->runs.count);
        if (!add_run(&builder, trace->runs.items[i])) return false;
    }
    if (builder.split_any) {
        TL_SORT(&profile->runs, compare_runs);
        TL_SORT(&profile->idle_runs, compare_runs);
    }
    TL_EACH(const uint64_t, id, &trace->thread_ids) {
        if (!TL_PUSH(profile->arena, &profile->threads, (tl_thread){*id, trace->capture.process_id, ""}))
            return false;
    }
    return true;
}

bool tl_add_sampled_time(tl_profile *profile, tl_stack_resolver *resolver, tl_profile_quality *quality) {
    const tl_trace *trace = resolver->trace;
    if (!add_ticks(profile, trace, quality)) return false;
    bool estimate = profile->metric == TL_METRIC_CPU && marks_are_wrong(resolver);
    if (estimate) TL_WARN(profile->arena->diag, busy_estimated, trace->capture.name);
    quality->busy_is_estimated |= estimate;
    return tl_ok(profile->arena->diag) && add_runs(profile, resolver, estimate, quality);
}
