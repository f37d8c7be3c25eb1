#include "analyzer/profile/timeline.h"

#include "analyzer/profile/builder.h"
#include "analyzer/requests/tracks.h"
#include "model/kernel_samples.h"

typedef struct {
    tl_profile *profile;
    const tl_filter *filter;
    tl_map kept_threads; // By id. Used when the filter names threads.
    tl_timeline timeline;
} timeline_builder;

static bool is_in_time_range(const timeline_builder *builder, int64_t start, int64_t end) {
    return end >= builder->filter->from && start < builder->filter->to;
}

static const char *own(timeline_builder *builder, const char *text) {
    return text ? tl_profile_string(builder->profile, text) : NULL;
}

static void add_mark(timeline_builder *builder, tl_mark mark) {
    if (!is_in_time_range(builder, mark.start, mark.start + mark.duration)) return;
    if (builder->filter->threads.count && tl_map_get(&builder->kept_threads, mark.thread_id) == TL_NONE)
        return;
    mark.name = own(builder, mark.name);
    mark.detail = own(builder, mark.detail);
    (void)TL_PUSH(builder->profile->arena, &builder->timeline.marks, mark);
}

static const char *label_text(const tl_trace *trace, uint32_t label) {
    return label == TL_NONE ? NULL : tl_interned_string(&trace->labels, label);
}

static const char *tier_name(tl_tier tier) {
    static const char *const tiers[] = {NULL,     "minimal", "optimized",           "tier 0",
                                        "tier 1", "OSR",     "tier 0 instrumented", "tier 1 instrumented"};
    return tiers[tier];
}

static void add_marks(timeline_builder *builder, const tl_trace *trace) {
    TL_EACH(const tl_incident, thrown, &trace->exceptions) {
        add_mark(builder, (tl_mark){TL_MARK_EXCEPTION, thrown->thread_id, thrown->time, 0,
                                    label_text(trace, thrown->type), label_text(trace, thrown->message)});
    }
    TL_EACH(const tl_lock_wait, wait, &trace->lock_waits) {
        add_mark(builder, (tl_mark){TL_MARK_LOCK_WAIT, wait->thread_id, wait->start, wait->end - wait->start,
                                    NULL, NULL});
    }
    TL_EACH(const tl_compilation, compilation, &trace->compilations) {
        const tl_code_range *code = &trace->code.items[compilation->code];
        add_mark(builder,
                 (tl_mark){TL_MARK_COMPILATION, compilation->thread_id, compilation->start,
                           code->time - compilation->start, code->name, tier_name(tl_tier_of(code))});
    }
}

static void add_state(timeline_builder *builder, uint32_t thread_id, int64_t start, int64_t end,
                      const char *name) {
    start = TL_MAX(start, 0);
    if (start < end)
        add_mark(builder, (tl_mark){TL_MARK_THREAD_STATE, thread_id, start, end - start, name, NULL});
}

static void add_thread_states(timeline_builder *builder, const tl_trace *trace) {
    static const char *const names[TL_OFF_CPU_KINDS] = {"Blocked", "Ready", "Not watched"};
    int64_t shift = tl_kernel_clock_shift(trace);
    const tl_off_cpu_span *last = NULL;
    TL_EACH(const tl_off_cpu_span, span, &trace->kernel->off_cpu) {
        if (last && last->thread_id == span->thread_id)
            add_state(builder, span->thread_id, last->end + shift, span->start + shift, "Running");
        add_state(builder, span->thread_id, span->start + shift, span->end + shift, names[span->kind]);
        last = span;
    }
}

static void add_gc(timeline_builder *builder, const tl_gc_log *log) {
    tl_arena *arena = builder->profile->arena;
    tl_gc_log *kept = &builder->timeline.gc;
    TL_EACH(const tl_collection, collection, &log->collections) {
        if (is_in_time_range(builder, collection->start, collection->end))
            (void)TL_PUSH(arena, &kept->collections, *collection);
    }
    TL_EACH(const tl_gc_pause, pause, &log->pauses) {
        if (is_in_time_range(builder, pause->start, pause->start + pause->duration))
            (void)TL_PUSH(arena, &kept->pauses, (tl_gc_pause){pause->start, pause->duration, TL_NONE});
    }
}

static void keep_sampled_threads(tl_arena *scratch, timeline_builder *builder) {
    const tl_profile *profile = builder->profile;
    TL_EACH(const tl_sample, sample, &profile->all_samples) {
        uint64_t id = profile->threads.items[tl_sample_thread(profile, sample)].id;
        if (!tl_map_put(scratch, &builder->kept_threads, id, 0)) return;
    }
}

bool tl_add_timelines(tl_profile *profile, const tl_trace_array *traces, const tl_filter *filter) {
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    timeline_builder builder = {.profile = profile, .filter = filter};
    if (filter->threads.count) keep_sampled_threads(&scratch, &builder);
    int64_t start = 0;
    for (size_t i = 0; i < traces->count && start <= INT64_MAX / 4; i++) {
        const tl_trace *trace = traces->items[i];
        if (profile->parts.count ? !tl_trace_is_part(traces, i, profile->metric) : trace->is_snapshot)
            continue;
        const tl_filter in_trace = tl_filter_for(filter, trace->capture.duration_ns);
        builder.filter = &in_trace;
        builder.timeline =
            (tl_timeline){trace->capture.process_id, own(&builder, trace->command_line), .start = start};
        add_marks(&builder, trace);
        if (trace->kernel) add_thread_states(&builder, trace);
        add_gc(&builder, &trace->gc);
        if (!tl_add_request_marks(profile, trace, &in_trace, &builder.timeline)) break;
        if (builder.timeline.marks.count || builder.timeline.requests.count ||
            builder.timeline.gc.collections.count)
            (void)TL_PUSH(profile->arena, &profile->timelines, builder.timeline);
        start += trace->capture.duration_ns;
    }
    tl_arena_free(&scratch);
    return tl_ok(profile->arena->diag);
}
