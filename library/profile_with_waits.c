#include "library/profile_with_waits.h"

#include "analyzer/waiting/summary.h"
#include "base/parallel.h"
#include "library/shared_symbols.h"
#include "library/waiting.h"
#include "model/kernel_samples.h"

typedef struct {
    tl_diag diag;
    tl_arena arena;
    const tl_trace_set *set;
    tl_symbol_finder symbols;
    tl_waiting waiting;
} wait_job;

bool tl_can_sum_waits_beside(const tl_trace_set *set, const tl_profile_request *request) {
    bool has_switches = false;
    TL_EACH(tl_trace *const, trace, &set->traces) {
        if ((*trace)->ticks.count) return false;
        has_switches |= tl_has_switches(*trace);
    }
    return has_switches && request->with_waiting && request->metric == TL_METRIC_CPU && !set->pprofs.count &&
           !tl_filter_is_set(&request->filter);
}

static void *sum_up_waits(void *context) {
    wait_job *job = context;
    tl_sum_up_waiting(&job->arena, &job->set->traces, job->symbols, &job->waiting);
    return NULL;
}

static void build_both(tl_arena *arena, wait_job *job, tl_profile_request request, tl_profile *profile) {
    unsigned given = arena->diag->threads, threads = (unsigned)tl_thread_count(arena->diag);
    tl_os_thread *thread = threads > 1 ? tl_os_start_thread(sum_up_waits, job) : NULL;
    if (thread) arena->diag->threads = threads - 1;
    request.build.symbols = job->symbols;
    tl_profile_from_traces(arena, job->set, &request, profile, NULL);
    arena->diag->threads = given;
    if (thread)
        tl_os_join(thread);
    else if (tl_ok(arena->diag))
        sum_up_waits(job);
}

bool tl_profile_with_waits(tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                           const tl_profile_request *request, tl_profile *profile) {
    tl_shared_symbols shared;
    if (!tl_share_symbols(catalogue, set, &shared)) return false;
    wait_job job = {.diag.threads = 1, .set = set, .symbols = tl_locking_finder(&shared.finder)};
    job.arena = tl_arena_new(&job.diag);
    build_both(arena, &job, *request, profile);
    tl_end_sharing(&shared);
    bool ok = tl_take_over_diag(shared.diag, &job.diag);
    tl_arena_adopt(arena, &job.arena);
    tl_waiting *waiting = ok ? TL_NEW(arena, tl_waiting, 1) : NULL;
    if (!waiting) return false;
    *waiting = job.waiting;
    tl_add_running_time(set, profile, waiting);
    profile->waiting = waiting;
    return true;
}
