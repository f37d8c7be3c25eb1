#include "analyzer/profile/thread_jobs.h"

static int compare_spans(const void *left, const void *right) {
    const tl_job_span *a = left, *b = right;
    return TL_COMPARE(a->start, b->start); // Spans that begin together are all taken at once.
}

bool tl_thread_jobs_begin(tl_arena *scratch, const tl_trace *trace, tl_thread_jobs *jobs) {
    *jobs = (tl_thread_jobs){.scratch = scratch};
    TL_EACH(const tl_job_span, span, &trace->jobs) {
        if (!TL_PUSH(scratch, &jobs->spans, *span)) return false;
    }
    TL_EACH(const tl_compilation, compilation, &trace->compilations) {
        tl_job_span span = {compilation->start, trace->code.items[compilation->code].time,
                            (uint32_t)compilation->thread_id, TL_CATEGORY_JIT};
        if (!TL_PUSH(scratch, &jobs->spans, span)) return false;
    }
    TL_SORT(&jobs->spans, compare_spans);
    return true;
}

static void begin_span(tl_thread_jobs *jobs, const tl_job_span *span) {
    uint32_t *index = tl_map_at(jobs->scratch, &jobs->ends_by_thread, span->thread_id);
    if (!index) return;
    if (*index == TL_NONE) {
        if (!TL_PUSH(jobs->scratch, &jobs->ends, (tl_job_ends){{0}})) return;
        *index = (uint32_t)jobs->ends.count - 1;
    }
    int64_t *until = &jobs->ends.items[*index].until[span->job];
    *until = TL_MAX(*until, span->end);
}

tl_category tl_job_at(tl_thread_jobs *jobs, uint32_t thread_id, int64_t time) {
    static const tl_category inner_first[] = {TL_CATEGORY_GC, TL_CATEGORY_JIT, TL_CATEGORY_EXCEPTIONS};
    for (; jobs->begun < jobs->spans.count && jobs->spans.items[jobs->begun].start <= time; jobs->begun++)
        begin_span(jobs, &jobs->spans.items[jobs->begun]);
    uint32_t index = tl_map_get(&jobs->ends_by_thread, thread_id);
    for (size_t i = 0; index != TL_NONE && i < TL_COUNT_OF(inner_first); i++)
        if (TL_MAX(time, 0) < jobs->ends.items[index].until[inner_first[i]]) return inner_first[i];
    return TL_CATEGORY_NONE;
}
