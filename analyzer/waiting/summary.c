#include "analyzer/waiting/summary.h"

#include "analyzer/waiting/thread_pool.h"
#include "base/saturate.h"
#include "base/units.h"

enum {
    LEAST_NOTABLE_WAIT = 100 * TL_NS_PER_MS
};

typedef struct {
    uint32_t frame;
    const char *call;
    bool is_for_runtime;
    int64_t time, time_of_pool;
} site_total;

typedef struct {
    tl_arena *scratch;
    tl_profile profile; // Only for its frames and stacks.
    tl_map site_by_frame;
    TL_ARRAY(site_total) sites;
    tl_waiting *waiting;
    tl_thread_spans spans; // Of the trace in hand.
} summing;

static uint32_t site_frame(const tl_profile *profile, tl_stack stack) {
    for (uint32_t i = 0; i < stack.depth; i++)
        if (tl_function_of(profile, stack.frames[i])->category == TL_CATEGORY_OWN) return stack.frames[i];
    return stack.frames[0];
}

static bool add_to_site(summing *self, const tl_wait_stack *wait, const tl_thread_span *span) {
    uint32_t frame = site_frame(&self->profile, tl_profile_stack(&self->profile, wait->to_caller));
    uint32_t *index = tl_map_at(self->scratch, &self->site_by_frame, frame);
    if (!index) return false;
    if (*index == TL_NONE) {
        *index = (uint32_t)self->sites.count;
        if (!TL_PUSH(self->scratch, &self->sites, (site_total){.frame = frame})) return false;
    }
    site_total *site = &self->sites.items[*index];
    int64_t time = span->end - span->start;
    // A line may also wait briefly for the JIT, so the call is that of a wait of at least the usual length.
    if (time > site->time / 64) {
        site->call = wait->call;
        site->is_for_runtime = wait->is_for_runtime;
    }
    site->time = tl_add_saturating(site->time, time);
    if (span->is_of_pool && !span->is_for_runtime)
        site->time_of_pool = tl_add_saturating(site->time_of_pool, time);
    return true;
}

static bool add_span(void *context, const tl_thread_span *span) {
    summing *self = context;
    tl_waiting *waiting = self->waiting;
    int64_t time = span->end - span->start;
    if (span->kind == TL_SPAN_READY) waiting->ready = tl_add_saturating(waiting->ready, time);
    if (span->kind != TL_SPAN_BLOCKED) return true;
    waiting->blocked = tl_add_saturating(waiting->blocked, time);
    const tl_wait_stack *wait =
        span->stack == TL_NONE ? NULL : tl_judge_wait(&self->spans.judge, span->stack);
    if (wait && wait->to_caller != TL_NONE) return add_to_site(self, wait, span);
    waiting->blocked_without_stack = tl_add_saturating(waiting->blocked_without_stack, time);
    return tl_ok(self->scratch->diag);
}

static bool add_trace(summing *self, const tl_trace *trace, tl_symbol_finder symbols) {
    tl_arena scratch = tl_arena_new(self->scratch->diag);
    tl_part_builder builder = {.scratch = &scratch,
                               .profile = &self->profile,
                               .trace = trace,
                               .options = &(tl_build_options){.symbols = symbols}};
    tl_thread_pool pool;
    bool ok = TL_PUSH(self->scratch, &self->profile.parts, (tl_part){0}) &&
              tl_visit_thread_spans(&builder, &self->spans, add_span, self) &&
              tl_assess_thread_pool(&scratch, trace, &self->spans, &pool);
    if (ok && (!self->waiting->has_waits || pool.exhausted > self->waiting->pool.exhausted))
        self->waiting->pool = pool;
    self->waiting->has_waits = true;
    self->waiting->knows_ready |= tl_has_switches(trace);
    tl_arena_free(&scratch);
    return ok;
}

static tl_wait_site describe_site(const summing *self, const site_total *site, int64_t time) {
    const tl_frame *frame = &self->profile.frames.items[site->frame];
    const tl_function *function = tl_function_of(&self->profile, site->frame);
    return (tl_wait_site){function->name, function->display,   frame->file, frame->line, site->call,
                          time,           site->is_for_runtime};
}

static int compare_sites(const void *left, const void *right) {
    const site_total *a = left, *b = right;
    return a->time != b->time ? TL_COMPARE(b->time, a->time) : TL_COMPARE(a->frame, b->frame);
}

static void choose_sites(summing *self) {
    tl_waiting *waiting = self->waiting;
    const site_total *cause = NULL;
    TL_SORT(&self->sites, compare_sites);
    TL_EACH(const site_total, site, &self->sites) {
        if (waiting->site_count < TL_MOST_WAIT_SITES)
            waiting->sites[waiting->site_count++] = describe_site(self, site, site->time);
        if (site->time_of_pool > (cause ? cause->time_of_pool : 0)) cause = site;
    }
    if (cause) waiting->pool.cause = describe_site(self, cause, cause->time_of_pool);
}

// A thread that waits for one busy thread is blocked for as long as that one runs or is ready to.
bool tl_is_mostly_waiting(const tl_waiting *waiting) {
    int64_t beyond_work = waiting->blocked - waiting->ready;
    return waiting->duration && tl_cores_used(waiting) < TL_MOST_CORES_WHEN_WAITING &&
           beyond_work / 2 > waiting->running &&
           waiting->blocked >= TL_MAX(LEAST_NOTABLE_WAIT, waiting->duration / 10);
}

bool tl_sum_up_waiting(tl_arena *arena, const tl_trace_array *traces, tl_symbol_finder symbols,
                       tl_waiting *waiting) {
    tl_arena scratch = tl_arena_new(arena->diag);
    summing self = {&scratch, tl_profile_new(&scratch, TL_METRIC_WAIT), .waiting = waiting};
    TL_EACH(tl_trace *const, trace, traces) {
        if (tl_has_thread_spans(*trace) && !add_trace(&self, *trace, symbols)) break;
    }
    choose_sites(&self);
    waiting->is_mostly_waiting = tl_is_mostly_waiting(waiting);
    bool ok = tl_own_wait_strings(arena, waiting);
    tl_arena_free(&scratch);
    return ok;
}
