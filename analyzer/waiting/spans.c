#include "analyzer/waiting/spans.h"

#include "analyzer/profile/thread_states.h"
#include "dotnet/waits.h"

typedef struct {
    tl_part_builder *builder;
    tl_thread_spans *spans;
    tl_stack_resolver event_resolver; // Begun when it is first needed.
    bool has_kernel_stacks, skips_running;
    tl_span_visitor visit; // If set, it gets the spans instead of the list.
    void *context;
    tl_map workers; // The ids of the pool's threads, among those visited.
} span_finder;

bool tl_has_thread_spans(const tl_trace *trace) {
    return tl_has_switches(trace) || trace->ticks.count || (trace->handle_waits.count && !trace->is_snapshot);
}

// The runtime and the framework keep threads of their own, which wait in code that is theirs alone. The main
// thread does that too while the runtime starts.
static bool take_stack(span_finder *finder, const tl_resolved_stack *resolved, tl_thread_span *span) {
    const tl_wait_stack *wait = resolved ? tl_judge_wait(&finder->spans->judge, resolved->stack) : NULL;
    if (!wait) return false;
    span->stack = resolved->stack;
    span->is_for_runtime = wait->is_for_runtime;
    span->is_of_pool |= wait->is_of_pool;
    if (span->kind == TL_SPAN_BLOCKED &&
        (wait->is_parked || wait->has_only_framework || resolved->is_tracers))
        span->kind = TL_SPAN_PARKED;
    return true;
}

static bool take_event_stack(span_finder *finder, const tl_lock_wait *wait, tl_thread_span *span) {
    tl_part_builder *builder = finder->builder;
    tl_resolver_options options = {.origin = TL_STACKS_OF_EVENTS,
                                   .symbols = builder->options->symbols,
                                   .raw_frames = builder->options->raw_frames};
    if (wait->stack == TL_NONE) return true;
    if (!finder->event_resolver.trace &&
        !tl_stack_resolver_begin(builder->scratch, builder->trace, builder->profile, options,
                                 &finder->event_resolver))
        return false;
    return take_stack(finder, tl_resolve_stack(&finder->event_resolver, wait->stack, wait->start), span);
}

// A heap snapshot stops every thread that runs, and that wait is the recorder's doing.
static bool is_within_snapshot(const tl_trace *trace, const tl_thread_span *span) {
    TL_EACH(const tl_time_span, snapshot, &trace->snapshot_spans) {
        if (span->start < snapshot->start) break;
        if (span->end <= snapshot->end) return true;
    }
    return false;
}

static bool add_span(span_finder *finder, tl_thread_span span) {
    if (span.kind == TL_SPAN_BLOCKED && is_within_snapshot(finder->builder->trace, &span))
        span.kind = TL_SPAN_PARKED;
    span.start = TL_MAX(span.start, 0);
    span.end = TL_MIN(span.end, finder->builder->trace->capture.duration_ns);
    if (span.end <= span.start) return true;
    if (!finder->visit) return TL_PUSH(finder->builder->scratch, &finder->spans->list, span);
    return (!span.is_of_pool || tl_map_put(finder->builder->scratch, &finder->workers, span.thread_id, 0)) &&
           finder->visit(finder->context, &span);
}

static bool add_wait_events(span_finder *finder, const tl_wait_array *waits) {
    const tl_trace *trace = finder->builder->trace;
    TL_EACH(const tl_lock_wait, wait, waits) {
        // A lock may wait for a handle.
        if (waits != &trace->lock_waits && tl_wait_at(&trace->lock_waits, wait->thread_id, wait->start))
            continue;
        tl_thread_span span = {wait->start, wait->end, (uint32_t)wait->thread_id, TL_NONE,
                               .kind = TL_SPAN_BLOCKED};
        if (!take_event_stack(finder, wait, &span) || !add_span(finder, span)) return false;
    }
    return true;
}

static bool is_plainly_running(span_finder *finder, const tl_state_judge *judge,
                               const tl_tick_sample *sample) {
    tl_part_builder *builder = finder->builder;
    tl_activity leaf =
        tl_glance_at_leaf(&builder->resolver, sample->stack, builder->trace->ticks.items[sample->first]);
    return leaf != TL_ACTIVITY_UNKNOWN && tl_state_of(judge, sample, leaf) == TL_STATE_RUNNING;
}

static bool add_tick_sample(span_finder *finder, const tl_state_judge *judge, const tl_tick_sample *sample) {
    const tl_trace *trace = finder->builder->trace;
    const int64_t *ticks = trace->ticks.items + sample->first;
    if (finder->skips_running && is_plainly_running(finder, judge, sample)) return true;
    const tl_resolved_stack *stack = tl_resolve_sample(&finder->builder->resolver, sample->stack, ticks[0],
                                                       sample->thread, TL_CATEGORY_NONE);
    if (!stack) return false;
    bool is_running = tl_state_of(judge, sample, stack->activity) == TL_STATE_RUNNING;
    tl_thread_span span = {sample->first ? ticks[-1] : ticks[0], ticks[sample->count - 1],
                           (uint32_t)trace->thread_ids.items[sample->thread], TL_NONE,
                           .kind = is_running ? TL_SPAN_RUNNING : TL_SPAN_BLOCKED};
    return take_stack(finder, stack, &span) && add_span(finder, span);
}

// Any of a thread's stacks may show that it is a worker, so the workers' spans take a second pass.
static bool list_ticks_of_workers(span_finder *finder, const tl_state_judge *judge) {
    const tl_trace *trace = finder->builder->trace;
    finder->visit = NULL;
    TL_EACH(const tl_tick_sample, sample, &trace->tick_samples) {
        bool is_worker = tl_map_get(&finder->workers, (uint32_t)trace->thread_ids.items[sample->thread]) == 0;
        if (is_worker && !add_tick_sample(finder, judge, sample)) return false;
    }
    return true;
}

static bool add_ticks(span_finder *finder) {
    tl_part_builder *builder = finder->builder;
    tl_state_judge judge;
    if (!tl_begin_resolving(builder, TL_STACKS_OF_RUNTIME_SAMPLES, NULL) ||
        !tl_state_judge_begin(&builder->resolver, &judge))
        return false;
    TL_EACH(const tl_tick_sample, sample, &builder->trace->tick_samples) {
        if (!add_tick_sample(finder, &judge, sample)) return false;
    }
    return !finder->workers.count || list_ticks_of_workers(finder, &judge);
}

static bool find_switch_stack(span_finder *finder, uint32_t raw_stack, tl_thread_span *span) {
    tl_part_builder *builder = finder->builder;
    if (raw_stack != TL_NONE) {
        finder->has_kernel_stacks = true;
        const tl_resolved_stack *stack = tl_resolve_sample(
            &builder->resolver, raw_stack, TL_MAX(span->start, 0), span->thread_id, TL_CATEGORY_NONE);
        return take_stack(finder, stack, span);
    }
    if (span->kind != TL_SPAN_BLOCKED) return true;
    int64_t middle = span->start + (span->end - span->start) / 2;
    const tl_lock_wait *wait = tl_wait_at(&builder->trace->lock_waits, span->thread_id, middle);
    if (!wait) wait = tl_wait_at(&builder->trace->handle_waits, span->thread_id, middle);
    return !wait || take_event_stack(finder, wait, span);
}

static bool is_wait(const tl_thread_span *span) {
    return span->kind == TL_SPAN_BLOCKED || span->kind == TL_SPAN_PARKED;
}

// Short waits often have no stack. Each is taken to be parked if its thread's last wait with a stack was.
// The wait events never show a parked thread, so with only those the runtime's threads are taken to be.
static void judge_stackless_waits(span_finder *finder) {
    tl_span_kind last = TL_SPAN_BLOCKED;
    uint32_t thread_id = 0;
    bool is_runtimes = false;
    TL_EACH(tl_thread_span, span, &finder->spans->list) {
        if (span->thread_id != thread_id) {
            const char *name = tl_given_name_of(&finder->spans->names, thread_id = span->thread_id);
            is_runtimes = name && tl_is_runtime_thread(name);
            last = is_runtimes ? TL_SPAN_PARKED : TL_SPAN_BLOCKED;
        }
        if (!is_wait(span)) continue;
        if (span->stack == TL_NONE)
            span->kind = span->kind == TL_SPAN_PARKED ? TL_SPAN_PARKED : last;
        else if (finder->has_kernel_stacks || !is_runtimes)
            last = span->kind;
    }
}

static bool add_switches(span_finder *finder) {
    static const tl_span_kind kinds[TL_OFF_CPU_KINDS] = {TL_SPAN_BLOCKED, TL_SPAN_READY, TL_SPAN_UNWATCHED};
    tl_part_builder *builder = finder->builder;
    const tl_trace *trace = builder->trace;
    int64_t shift = tl_kernel_clock_shift(trace);
    if (!tl_index_system_names(builder->scratch, trace->kernel, &finder->spans->names) ||
        (!builder->resolver.trace && !tl_begin_resolving(builder, TL_STACKS_OF_KERNEL_SAMPLES, NULL)))
        return false;
    TL_EACH(const tl_off_cpu_span, off, &trace->kernel->off_cpu) {
        const char *name = tl_given_name_of(&finder->spans->names, off->thread_id);
        tl_thread_span span = {off->start + shift, off->end + shift,
                               off->thread_id,     TL_NONE,
                               kinds[off->kind],   .is_of_pool = name && tl_is_pool_thread(name)};
        if (!find_switch_stack(finder, off->stack, &span) || !add_span(finder, span)) return false;
    }
    judge_stackless_waits(finder);
    return true;
}

static bool find_spans(span_finder finder) {
    const tl_trace *trace = finder.builder->trace;
    *finder.spans =
        (tl_thread_spans){.judge = tl_new_wait_judge(finder.builder->scratch, finder.builder->profile, trace),
                          .sees_parked_threads = tl_has_switches(trace) || trace->ticks.count};
    if (tl_has_switches(trace)) return add_switches(&finder);
    if (trace->ticks.count) return add_ticks(&finder);
    return add_wait_events(&finder, &trace->lock_waits) && add_wait_events(&finder, &trace->handle_waits);
}

bool tl_find_thread_spans(tl_part_builder *builder, tl_thread_spans *spans) {
    return find_spans((span_finder){builder, .spans = spans, .skips_running = true});
}

bool tl_visit_thread_spans(tl_part_builder *builder, tl_thread_spans *spans, tl_span_visitor visit,
                           void *context) {
    if (builder->trace->ticks.count && !tl_has_switches(builder->trace))
        return find_spans((span_finder){builder, spans, .visit = visit, .context = context});
    bool ok = tl_find_thread_spans(builder, spans);
    for (size_t i = 0; ok && i < spans->list.count; i++) ok = visit(context, &spans->list.items[i]);
    return ok;
}
