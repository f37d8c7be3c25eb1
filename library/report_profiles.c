#include "library/report_profiles.h"

#include "analyzer/profile/lines.h"
#include "analyzer/profile/totals.h"
#include "analyzer/profile/unplaced.h"
#include "analyzer/waiting/summary.h"
#include "base/parallel.h"
#include "library/profile_with_waits.h"
#include "library/shared_symbols.h"
#include "library/waiting.h"
#include "model/time_range.h"

// The profiles that are in memory together.
typedef struct {
    const tl_report_inputs *inputs;
    tl_report_profile *profiles;
    size_t count, large_count;
    unsigned threads_each;
    tl_shared_symbols symbols;
} profile_round;

static bool add_up(tl_arena *scratch, const tl_profile *profile, tl_profile_section *section) {
    const tl_metric_info *metric = tl_metric_describe(profile->metric);
    return tl_profile_totals(scratch, profile, TL_BY_FUNCTION, &section->functions) &&
           (!metric->has_types || tl_profile_totals(scratch, profile, TL_BY_LABEL, &section->labels)) &&
           (!section->is_main || tl_profile_totals(scratch, profile, TL_BY_CATEGORY, &section->categories)) &&
           (profile->metric != TL_METRIC_ALLOC || tl_total_unplaced(scratch, profile, &section->unplaced)) &&
           tl_total_lines(scratch, profile, &section->lines);
}

static void choose_times(const tl_filter *filter, const tl_profile *profile, tl_profile_section *section) {
    const tl_part *last = &TL_LAST(&profile->parts);
    section->from = tl_from_start(filter->from, profile->parts.items[0].duration);
    section->to = last->start + TL_MIN(last->duration, tl_from_start(filter->to, last->duration));
}

bool tl_summarize_report_profile(const tl_report_inputs *inputs, tl_report_profile *self) {
    if (self->is_summarized) return true;
    self->is_summarized = true;
    self->was_recorded = !tl_profile_is_empty(&self->profile);
    self->section.profile = &self->profile;
    if (!tl_filter_profile(&self->profile, &self->request.filter)) return false;
    if (tl_profile_is_empty(&self->profile)) return true;
    // The samples of pprof files have no times.
    if (!inputs->set->pprofs.count) choose_times(&self->request.filter, &self->profile, &self->section);
    return add_up(&self->arena, &self->profile, &self->section) &&
           tl_digest_section(&self->arena, &self->section);
}

// The findings would otherwise do this while the other threads have nothing to do.
static bool add_waits(const tl_trace_set *set, tl_profile_request request, tl_profile *profile) {
    request.with_waiting = true;
    if (!profile->parts.count || !tl_can_sum_waits_beside(set, &request)) return true;
    tl_waiting *waiting = TL_NEW(profile->arena, tl_waiting, 1);
    if (!waiting || !tl_sum_up_waiting(profile->arena, &set->traces, request.build.symbols, waiting))
        return false;
    tl_add_running_time(set, profile, waiting);
    profile->waiting = waiting;
    return true;
}

// Allocated types are named from the store itself, and not through a finder, so that profile keeps the lock.
static bool build_unfiltered(profile_round *round, tl_report_profile *self) {
    tl_shared_finder *shared = &round->symbols.finder;
    tl_profile_request request = self->request;
    bool keeps_lock = request.metric == TL_METRIC_ALLOC;
    request.filter = TL_NO_FILTER;
    request.build.symbols = keeps_lock ? shared->finder : tl_locking_finder(shared);
    if (keeps_lock) tl_os_lock(shared->monitor);
    bool ok = tl_profile_from_traces(&self->arena, round->inputs->activity, &request, &self->profile, NULL);
    if (keeps_lock) tl_os_unlock(shared->monitor);
    return ok && add_waits(round->inputs->set, request, &self->profile);
}

static bool build_one(void *context, size_t part, tl_arena *of_thread) {
    profile_round *round = context;
    tl_report_profile *self = &round->profiles[part];
    self->diag = (tl_diag){.strict = round->symbols.of_store.strict,
                           .threads = round->threads_each,
                           .on_progress = of_thread->diag->on_progress,
                           .is_cancelled = of_thread->diag->is_cancelled,
                           .progress_context = of_thread->diag->progress_context};
    self->arena = tl_arena_new(&self->diag);
    bool must_stay_whole = self->request.metric == TL_METRIC_CPU && tl_filter_is_set(&self->request.filter);
    return build_unfiltered(round, self) &&
           (must_stay_whole || tl_summarize_report_profile(round->inputs, self));
}

static bool may_be_large(const tl_trace_array *traces, tl_metric metric) {
    for (size_t i = 0; !tl_metric_describe(metric)->is_occasional && i < traces->count; i++)
        if (tl_trace_is_part(traces, i, metric)) return true;
    return false;
}

size_t tl_build_report_profiles(const tl_report_inputs *inputs, tl_report_profile *profiles, size_t count) {
    tl_arena scratch = tl_arena_new(tl_catalogue_diag(inputs->catalogue));
    size_t threads = tl_thread_count(scratch.diag);
    profile_round round = {inputs, profiles, .count = 0};
    while (round.count < count && round.large_count < threads)
        round.large_count += may_be_large(&inputs->activity->traces, profiles[round.count++].request.metric);
    round.threads_each = (unsigned)(threads / TL_MAX(round.large_count, 1));
    if (!tl_share_symbols(inputs->catalogue, inputs->set, &round.symbols)) return round.count;
    tl_run_parts(&scratch, round.count, build_one, &round);
    tl_end_sharing(&round.symbols);
    tl_arena_free(&scratch);
    return round.count;
}

void tl_free_report_profile(tl_report_profile *profile) {
    tl_arena_free(&profile->arena);
    tl_diag_free(&profile->diag);
}
