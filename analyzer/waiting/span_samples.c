#include "analyzer/waiting/span_samples.h"

#include "base/key_sort.h"
#include "base/units.h"

#define READY_FRAME "[waiting for a core]"
#define UNWATCHED_FRAME "[not watched]"
#define NATIVE_THREAD_FRAME "[native thread]"

enum {
    SHORTEST_PIECE = 10 * TL_NS_PER_MS,
    MOST_PIECES = 3000, // In the length of the trace.
};

typedef struct {
    tl_part_builder *builder;
    tl_thread_spans spans;
    int64_t piece;
    TL_ARRAY(tl_single_sample) samples;
    tl_u32_array frames;
} span_adder;

static uint32_t put_on_top(span_adder *adder, const char *name, uint32_t stack) {
    tl_profile *profile = adder->builder->profile;
    tl_stack callers = stack == TL_NONE ? (tl_stack){0} : tl_profile_stack(profile, stack);
    uint32_t leaf = name ? tl_profile_add_named_frame(profile, name) : TL_NONE;
    if (leaf == TL_NONE || !TL_RESERVE(adder->builder->scratch, &adder->frames, callers.depth + 1))
        return TL_NONE;
    adder->frames.items[0] = leaf;
    for (uint32_t i = 0; i < callers.depth; i++) adder->frames.items[i + 1] = callers.frames[i];
    return tl_profile_add_stack(profile, adder->frames.items, callers.depth + 1);
}

static uint32_t stack_of_native_thread(span_adder *adder, uint32_t thread_id) {
    const char *name = tl_given_name_of(&adder->spans.names, thread_id);
    return put_on_top(adder, name ? tl_format(adder->builder->scratch, "[%s]", name) : NATIVE_THREAD_FRAME,
                      TL_NONE);
}

static bool choose_stack(span_adder *adder, const tl_thread_span *span, tl_single_sample *sample) {
    tl_profile *profile = adder->builder->profile;
    const tl_wait_stack *wait =
        span->stack == TL_NONE ? NULL : tl_judge_wait(&adder->spans.judge, span->stack);
    bool ends_at_caller = profile->metric == TL_METRIC_WAIT;
    sample->stack = span->stack;
    if (wait && !adder->builder->options->raw_frames)
        sample->stack = ends_at_caller ? wait->to_caller : wait->to_call;
    if (wait && wait->call && ends_at_caller)
        sample->label = tl_intern_string(profile->arena, &profile->labels, wait->call);
    if (span->kind == TL_SPAN_READY || span->kind == TL_SPAN_UNWATCHED)
        sample->stack =
            put_on_top(adder, span->kind == TL_SPAN_READY ? READY_FRAME : UNWATCHED_FRAME, sample->stack);
    else if (sample->stack == TL_NONE)
        sample->stack = wait ? stack_of_native_thread(adder, span->thread_id)
                             : put_on_top(adder, TL_NO_STACK_FRAME, TL_NONE);
    return tl_ok(profile->arena->diag);
}

// A sample has one time, so a long span is cut at round times. Then timelines and filters by time divide it.
static bool add_pieces(span_adder *adder, const tl_thread_span *span, tl_single_sample sample) {
    const tl_profile *profile = adder->builder->profile;
    bool is_timed_by_end = tl_metric_describe(profile->metric)->has_sampler;
    for (int64_t start = span->start; start < span->end; start += sample.weight) {
        sample.weight = TL_MIN(span->end - start, adder->piece - start % adder->piece);
        sample.time = TL_LAST(&profile->parts).start + start + (is_timed_by_end ? sample.weight - 1 : 0);
        sample.count = profile->period ? TL_MAX(sample.weight / profile->period, 1) : 1;
        if (!TL_PUSH(adder->builder->scratch, &adder->samples, sample)) return false;
    }
    return true;
}

static bool add_span(span_adder *adder, const tl_thread_span *span) {
    const char *name = tl_given_name_of(&adder->spans.names, span->thread_id);
    tl_single_sample sample = {.thread = tl_part_thread(adder->builder, span->thread_id, name),
                               .label = TL_NONE,
                               .state = span->kind == TL_SPAN_READY ? TL_STATE_READY : TL_STATE_BLOCKED};
    return choose_stack(adder, span, &sample) && add_pieces(adder, span, sample);
}

static void warn_of_unwatched_time(const span_adder *adder) {
    int64_t unwatched = 0, longest = 0;
    uint32_t thread_id = 0;
    TL_EACH(const tl_thread_span, span, &adder->spans.list) {
        if (span->thread_id != thread_id) unwatched = 0;
        thread_id = span->thread_id;
        if (span->kind == TL_SPAN_UNWATCHED) unwatched += span->end - span->start;
        longest = TL_MAX(longest, unwatched);
    }
    const tl_capture *capture = &adder->builder->trace->capture;
    if (longest > capture->duration_ns / 50)
        TL_WARN(adder->builder->scratch->diag, waits_unwatched, capture->name, longest);
}

static bool begin(tl_part_builder *builder, span_adder *adder) {
    *adder = (span_adder){.builder = builder, .piece = SHORTEST_PIECE};
    while (builder->trace->capture.duration_ns / adder->piece > MOST_PIECES) adder->piece *= 10;
    if (!tl_find_thread_spans(builder, &adder->spans)) return false;
    warn_of_unwatched_time(adder);
    return true;
}

static int compare_samples(const void *left, const void *right) {
    const tl_single_sample *a = left, *b = right;
    if (a->time != b->time) return TL_COMPARE(a->time, b->time);
    if (a->thread != b->thread) return TL_COMPARE(a->thread, b->thread);
    return a->stack != b->stack ? TL_COMPARE(a->stack, b->stack) : TL_COMPARE(a->weight, b->weight);
}

static uint64_t time_of(const void *sample) {
    return (uint64_t)((const tl_single_sample *)sample)->time ^ (uint64_t)INT64_MIN;
}

static bool finish(span_adder *adder) {
    if (!tl_sort_with_keys(adder->builder->scratch, adder->samples.items, adder->samples.count,
                           sizeof *adder->samples.items, time_of, compare_samples))
        return false;
    TL_EACH(const tl_single_sample, sample, &adder->samples) {
        if (!tl_profile_add_sample(adder->builder->profile, *sample)) return false;
    }
    return true;
}

bool tl_add_blocked_time(tl_part_builder *builder) {
    span_adder adder;
    if (!begin(builder, &adder)) return false;
    TL_EACH(const tl_thread_span, span, &adder.spans.list) {
        if (span->kind == TL_SPAN_BLOCKED && !add_span(&adder, span)) return false;
    }
    return finish(&adder);
}

// The part's samples come out of the profile, to go back in among the others. Each has its own moment.
static bool take_back_samples(span_adder *adder) {
    tl_profile *profile = adder->builder->profile;
    size_t first_moment = TL_LAST(&profile->parts).first_moment;
    size_t first = profile->all_samples.count - (profile->times.count - first_moment);
    for (size_t i = first; i < profile->all_samples.count; i++) {
        const tl_sample *old = &profile->all_samples.items[i];
        tl_single_sample sample = {tl_sample_thread(profile, old), old->stack,
                                   tl_sample_label(profile, old),  profile->times.items[old->first],
                                   tl_sample_weight(profile, old), tl_sample_occurrences(profile, old),
                                   (tl_sample_state)old->state};
        if (!TL_PUSH(adder->builder->scratch, &adder->samples, sample)) return false;
    }
    profile->all_samples.count = first;
    profile->times.count = profile->weight_sums.count = profile->moment_counts.count = first_moment;
    return true;
}

// The timer goes on while switches are not watched, and its samples must not count twice.
static int64_t time_sampled_in(const tl_trace *trace, const tl_thread_span *span) {
    const tl_kernel_samples *kernel = trace->kernel;
    int64_t shift = tl_kernel_clock_shift(trace), sampled = 0;
    size_t at = 0;
    for (size_t end = kernel->samples.count; at < end;) {
        size_t middle = at + (end - at) / 2;
        if (kernel->samples.items[middle].time + shift < span->start)
            at = middle + 1;
        else
            end = middle;
    }
    for (; at < kernel->samples.count && kernel->samples.items[at].time + shift < span->end; at++)
        if (kernel->samples.items[at].thread_id == span->thread_id)
            sampled += kernel->period * kernel->samples.items[at].periods;
    return sampled;
}

bool tl_add_off_cpu_time(tl_part_builder *builder) {
    span_adder adder;
    if (!begin(builder, &adder) || !take_back_samples(&adder)) return false;
    TL_EACH(tl_thread_span, span, &adder.spans.list) {
        if (span->kind == TL_SPAN_UNWATCHED) span->end -= time_sampled_in(builder->trace, span);
        if (!add_span(&adder, span)) return false;
    }
    return finish(&adder);
}
