#include "library/profiles.h"

#include "analyzer/anchors/allocations.h"
#include "analyzer/profile/timeline.h"
#include "library/catalogue_state.h"
#include "library/pprof.h"
#include "library/profile_cache.h"
#include "library/profile_with_waits.h"
#include "library/siblings.h"
#include "library/symbols.h"
#include "library/waiting.h"
#include "model/kernel_samples.h"

#include <inttypes.h>

static const double NOTABLE_UNKNOWN_SHARE = 0.1, NOTABLE_CAPPED_SHARE = 0.1;

static bool has_managed_function(const tl_profile *profile) {
    TL_EACH(const tl_function, function, &profile->functions) {
        if (function->type_length) return true;
    }
    return false;
}

static void warn_of_native_aot(tl_diag *diag, const tl_profile *profile, const char *name) {
    const char *sampler = profile->parts.items[0].sampler;
    if (strcmp(sampler, "runtime") == 0)
        TL_WARN(diag, native_aot_sampled_by_runtime, name);
    else if (!*sampler && profile->times.count)
        TL_WARN(diag, native_aot_events, name);
    else if (profile->times.count && !has_managed_function(profile))
        TL_WARN(diag, native_aot_stripped, name);
}

static void warn_of_quality(tl_diag *diag, const tl_profile *profile, const tl_profile_quality *quality) {
    if (!profile->parts.count) return;
    const char *name = profile->parts.count == 1 ? profile->parts.items[0].name : "the captures";
    double unknown = quality->frames ? (double)quality->unknown_frames / (double)quality->frames : 0;
    if (profile->parts.items[0].is_native_aot)
        warn_of_native_aot(diag, profile, name);
    else if (unknown >= NOTABLE_UNKNOWN_SHARE)
        TL_WARN(diag, frames_unnamed, unknown, name);
    int64_t sampled = profile->weight_sums.count ? TL_LAST(&profile->weight_sums) : 0;
    if ((double)quality->capped_ns > NOTABLE_CAPPED_SHARE * ((double)sampled + (double)quality->capped_ns))
        TL_WARN(diag, sampler_gaps, quality->capped_ns, name);
}

static bool name_allocated_types(tl_profile *profile, tl_symbol_store *symbols) {
    if (profile->metric != TL_METRIC_ALLOC || tl_profile_is_empty(profile) || !symbols) return true;
    tl_arena scratch = tl_arena_new(profile->arena->diag);
    tl_own_program program;
    bool ok = tl_load_own_program(&scratch, symbols, &program) && tl_name_allocated_types(profile, &program);
    tl_arena_free(&scratch);
    return ok;
}

bool tl_profile_from_traces(tl_arena *arena, const tl_trace_set *set, const tl_profile_request *request,
                            tl_profile *profile, tl_profile_quality *quality) {
    tl_profile_quality found = {0};
    tl_build_options build = request->build;
    if (!build.symbols.find) build.symbols = tl_symbol_finder_of(set->symbols);
    *profile = tl_profile_new(arena, tl_metric_of_inputs(set, request));
    for (size_t i = 0; i < set->traces.count; i++) {
        const tl_trace *trace = set->traces.items[i];
        if (profile->metric == TL_METRIC_WALL && trace->kernel && !trace->ticks.count &&
            !tl_has_switches(trace) && !request->metric_is_optional)
            return TL_FAIL(arena->diag, no_wall_time, trace->capture.name);
        if (!tl_trace_is_part(&set->traces, i, profile->metric)) continue;
        if (!tl_profile_add_trace(profile, trace, &build, &found)) return false;
        if (profile->metric == TL_METRIC_ALLOC && trace->gc.allocation_source == TL_ALLOCATION_TICKS) {
            TL_LAST(&profile->parts).from_allocation_ticks = true;
            TL_WARN(arena->diag, allocation_ticks);
        }
    }
    warn_of_quality(arena->diag, profile, &found);
    if (quality) *quality = found;
    return name_allocated_types(profile, set->symbols) && tl_append_pprofs(set, request, profile) &&
           tl_filter_profile(profile, &request->filter) && tl_ok(arena->diag);
}

static bool was_turned_off(const tl_recording_notes *notes, tl_metric metric) {
    return (metric == TL_METRIC_CONTENTION && notes->warnings[TL_KEPT_LOCK_EVENTS_OFF]) ||
           (metric == TL_METRIC_EXCEPTIONS && notes->warnings[TL_KEPT_EXCEPTION_EVENTS_OFF]);
}

static void explain_no_events(tl_arena *arena, const tl_recording_notes *notes, const char *name,
                              tl_metric metric) {
    const tl_metric_info *info = tl_metric_describe(metric);
    const char *keywords = tl_format(arena, "0x%" PRIx64, info->keywords);
    if (metric == TL_METRIC_ALLOC)
        TL_WARN(arena->diag, no_allocation_samples, name, keywords);
    else if (was_turned_off(notes, metric))
        TL_WARN(arena->diag, none_while_on, name, info->events);
    else if (info->is_occasional && notes->warnings[TL_KEPT_PROGRAM_CRASHED])
        TL_WARN(arena->diag, none_before_cut, name, info->events);
    else if (notes->has_whole_trace && info->is_occasional)
        TL_WARN(arena->diag, none_recorded, name, info->events);
    else if (metric == TL_METRIC_EXCEPTIONS)
        TL_WARN(arena->diag, no_exceptions, name, keywords);
    else
        TL_WARN(arena->diag, no_events_of_metric, name, info->events, keywords);
}

static void explain_no_samples(const tl_trace_set *set, const char *name, const tl_profile *profile) {
    tl_arena *arena = profile->arena;
    const char *samples = tl_samples_beside(arena, name);
    if (samples)
        TL_WARN(arena->diag, samples_elsewhere, name, samples);
    else
        TL_WARN(arena->diag, no_samples, name, tl_describe_contents(arena, set));
}

bool tl_explain_emptiness(const tl_trace_set *set, const char *name, const tl_profile_request *request,
                          const tl_profile *profile) {
    tl_diag *diag = profile->arena->diag;
    if (!set->traces.count && !set->pprofs.count) return TL_FAIL(diag, snapshot_is_no_trace, name);
    bool has_none = !profile->times.count;
    const tl_metric_info *metric = tl_metric_describe(request->metric);
    if (has_none && request->metric == TL_METRIC_WAIT && profile->parts.count)
        TL_WARN(diag, no_thread_waited);
    else if (has_none && metric->events)
        explain_no_events(profile->arena, &set->notes, name, request->metric);
    else if (!profile->parts.count)
        explain_no_samples(set, name, profile);
    else if (has_none)
        TL_WARN(diag, no_thread_ran);
    else if (profile->all_samples.count && tl_filter_is_set(&request->filter))
        TL_WARN(diag, all_kept_idle);
    else if (profile->all_samples.count)
        TL_WARN(diag, all_idle);
    else
        TL_WARN(diag, all_filtered, profile->parts.items[0].duration, profile->parts.items[0].name);
    return tl_ok(diag);
}

unsigned tl_details_for_request(const tl_profile_request *request) {
    return tl_details_for(request->metric) | (request->with_timelines ? TL_READ_TIMELINE | TL_READ_GC : 0);
}

bool tl_has_heap_instead(const tl_catalogue *catalogue, const tl_profile_request *request,
                         const tl_profile *profile) {
    return request->heap_will_do && !request->metric_is_given && !profile->parts.count &&
           tl_has_snapshots(catalogue);
}

bool tl_build_profile(tl_catalogue *catalogue, tl_arena *arena, const tl_trace_set *set,
                      const tl_profile_request *request, tl_profile *profile) {
    if (catalogue->options.is_long_lived) return tl_view_profile(catalogue, arena, set, request, profile);
    if (tl_can_sum_waits_beside(set, request))
        return tl_profile_with_waits(catalogue, arena, set, request, profile);
    return tl_profile_from_traces(arena, set, request, profile, NULL);
}

bool tl_query_profile(tl_catalogue *catalogue, tl_arena *arena, const tl_profile_request *request,
                      tl_profile *profile) {
    const tl_trace_set *set = tl_query_traces(catalogue, tl_details_for_request(request));
    if (!set) return false;
    if (!tl_build_profile(catalogue, arena, set, request, profile) ||
        (request->with_timelines && !tl_add_timelines(profile, &set->traces, &request->filter)))
        return false;
    if (tl_has_heap_instead(catalogue, request, profile)) return true;
    if (tl_profile_is_empty(profile) &&
        !tl_explain_emptiness(set, tl_catalogue_name(catalogue), request, profile))
        return false;
    if (request->with_waiting && !profile->waiting && !tl_filter_is_set(&request->filter))
        profile->waiting = tl_waiting_beside(arena, set, profile);
    tl_keep_filtered_durations(profile, &request->filter);
    if (!catalogue->options.is_long_lived) tl_release_captures(catalogue);
    return tl_ok(arena->diag);
}
