#include "analyzer/profile/sampled_time.h"

#include "analyzer/profile/thread_states.h"
#include "base/units.h"

enum {
    LEAST_CAP_NS = 10 * TL_NS_PER_MS,
    CAP_IN_TICKS = 5,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    PROGRESS_EVERY = 1 << 14,
};

// Finds the value digit by digit from the top, which is quicker than sorting and needs no memory.
static int64_t median_tick(const tl_trace *trace) {
    const int64_t *ticks = trace->ticks.items;
    size_t gaps = trace->ticks.count - 1;
    if (!gaps)
        return trace->capture.sampling_interval_ns > 0 ? trace->capture.sampling_interval_ns : TL_NS_PER_MS;
    uint64_t median = 0, twice_the_mean = 2 * ((uint64_t)(ticks[gaps] - ticks[0]) / gaps + 1);
    size_t shorter = (gaps - 1) / 2; // Than the median, among the gaps that start with its digits so far.
    for (int shift = 64 - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
        if (!(twice_the_mean >> shift)) continue;
        uint32_t counts[DIGITS + 1] = {0}, digit = 0;
        for (size_t i = 0; i < gaps; i++)
            counts[TL_MIN(((uint64_t)(ticks[i + 1] - ticks[i]) - median) >> shift, DIGITS)]++;
        for (; digit + 1 < DIGITS && counts[digit] <= shorter; digit++) shorter -= counts[digit];
        median += (uint64_t)digit << shift;
    }
    return (int64_t)median;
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

typedef struct {
    tl_part_builder *builder;
    tl_state_judge judge;
    uint32_t first_context; // The trace's threads have consecutive ones.
    bool split_any;
} sample_adder;

static bool add_threads(sample_adder *adder) {
    tl_profile *profile = adder->builder->profile;
    adder->first_context = (uint32_t)profile->contexts.count;
    TL_EACH(const uint64_t, id, &adder->builder->trace->thread_ids) {
        uint32_t thread = tl_part_thread(adder->builder, *id, NULL);
        if (thread == TL_NONE || tl_profile_add_context(profile, (tl_context){thread, TL_NONE}) == TL_NONE)
            return false;
    }
    return true;
}

static bool add_resolved(sample_adder *adder, const tl_tick_sample *sampled, const tl_resolved_stack *stack) {
    tl_profile *profile = adder->builder->profile;
    tl_note_stack_quality(adder->builder, sampled->stack, stack, sampled->count);
    tl_sample_state state = tl_state_of(&adder->judge, sampled, stack->activity);
    tl_sample sample = tl_sample_of(TL_LAST(&profile->parts).first_moment + sampled->first, sampled->count,
                                    stack->stack, adder->first_context + sampled->thread, state);
    // Wall time keeps the tracer's work, because the thread really was held up by it.
    if (stack->is_tracers && state == TL_STATE_RUNNING && profile->states == TL_WHILE_RUNNING &&
        !adder->builder->options->raw_frames) {
        tl_note_tracers_work(adder->builder, sample.count, tl_sample_weight(profile, &sample));
        return true;
    }
    return TL_PUSH(profile->arena, &profile->all_samples, sample);
}

// Other code may take over an address in the middle of a sample, which then becomes two.
static bool add_sample(sample_adder *adder, tl_tick_sample rest) {
    while (rest.count) {
        const int64_t *ticks = adder->builder->trace->ticks.items + rest.first;
        const tl_resolved_stack *stack =
            tl_resolve_sample(&adder->builder->resolver, rest.stack, ticks[0], rest.thread, TL_CATEGORY_NONE);
        if (!stack) return false;
        tl_tick_sample front = rest;
        if (ticks[front.count - 1] >= stack->validity.until) {
            front.count = (uint32_t)tl_count_up_to(ticks, front.count, stack->validity.until - 1);
            adder->split_any = true;
        }
        if (!add_resolved(adder, &front, stack)) return false;
        rest.first += front.count;
        rest.count -= front.count;
    }
    return true;
}

static int compare_samples(const void *left, const void *right) {
    const tl_sample *a = left, *b = right;
    return a->first != b->first ? TL_COMPARE(a->first, b->first) : TL_COMPARE(a->context, b->context);
}

static bool add_samples(sample_adder *adder) {
    tl_profile *profile = adder->builder->profile;
    const tl_trace *trace = adder->builder->trace;
    size_t first = profile->all_samples.count, count = trace->tick_samples.count;
    bool ok = TL_RESERVE(profile->arena, &profile->all_samples, count) &&
              tl_defer_stacks(&adder->builder->resolver);
    for (size_t i = 0; ok && i < count; i++) {
        if (i % PROGRESS_EVERY == 0) tl_progress(profile->arena->diag, "Naming frames", i, count);
        const tl_tick_sample *ahead = &trace->tick_samples.items[TL_MIN(i + TL_PREFETCH_STEPS, count - 1)];
        tl_expect_sample(&adder->builder->resolver, ahead->stack, ahead->thread);
        ok = add_sample(adder, trace->tick_samples.items[i]);
    }
    if (!tl_settle_stacks(&adder->builder->resolver, first) || !ok) return false;
    if (adder->split_any)
        tl_sort(profile->all_samples.items + first, profile->all_samples.count - first, sizeof(tl_sample),
                compare_samples);
    return true;
}

bool tl_add_sampled_time(tl_part_builder *builder) {
    tl_profile *profile = builder->profile;
    sample_adder adder = {.builder = builder};
    if (!add_ticks(profile, builder->trace, builder->quality) || !add_threads(&adder) ||
        !tl_begin_resolving(builder, TL_STACKS_OF_RUNTIME_SAMPLES, NULL) ||
        !tl_state_judge_begin(&builder->resolver, &adder.judge))
        return false;
    if (adder.judge.is_estimate && profile->states != TL_IN_ANY_STATE) {
        builder->quality->busy_is_estimated = true;
        TL_WARN(profile->arena->diag, busy_estimated, builder->trace->capture.name);
    }
    return tl_ok(profile->arena->diag) && add_samples(&adder);
}
