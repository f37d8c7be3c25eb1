#include "analyzer/profile/thread_jobs.h"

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
    for (; jobs->begun < jobs->trace->jobs.count && jobs->trace->jobs.items[jobs->begun].start <= time;
         jobs->begun++)
        begin_span(jobs, &jobs->trace->jobs.items[jobs->begun]);
    uint32_t index = tl_map_get(&jobs->ends_by_thread, thread_id);
    for (size_t i = 0; index != TL_NONE && i < TL_COUNT_OF(inner_first); i++)
        if (TL_MAX(time, 0) < jobs->ends.items[index].until[inner_first[i]]) return inner_first[i];
    return TL_CATEGORY_NONE;
}
