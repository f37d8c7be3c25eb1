#include "library/annotations.h"

#include "analyzer/profile/calls.h"
#include "analyzer/profile/lines.h"
#include "analyzer/profile/totals.h"
#include "library/findings.h"
#include "library/leaks.h"
#include "library/profile_cache.h"
#include "library/snapshots.h"
#include "writers/editor/annotations.h"

static bool annotate_metric(tl_catalogue *catalogue, tl_arena *scratch, const tl_profile_request *request,
                            bool *has_main, tl_annotations *annotations) {
    const tl_trace_set *set = tl_query_traces(catalogue, tl_details_for_request(request));
    tl_profile profile;
    tl_line_totals lines;
    if (!set || !tl_view_profile(catalogue, scratch, set, request, &profile) ||
        !tl_total_lines(scratch, &profile, &lines))
        return false;
    if (!lines.rows.count) return true;
    tl_profile_figures figures = {.profile = &profile, .lines = &lines, .is_main = !*has_main};
    *has_main = true;
    if (figures.is_main && (!tl_profile_totals(scratch, &profile, TL_BY_FUNCTION, &figures.functions) ||
                            !tl_total_own_calls(scratch, &profile, &figures.calls)))
        return false;
    return tl_annotate_profile(annotations, &figures);
}

static bool annotate_profiles(tl_catalogue *catalogue, tl_arena *scratch, tl_profile_request request,
                              tl_annotations *annotations) {
    bool has_main = false;
    if (!annotate_metric(catalogue, scratch, &request, &has_main, annotations)) return false;
    if (request.metric == TL_METRIC_ALLOC) return true;
    request.metric = TL_METRIC_ALLOC;
    request.metric_is_given = request.metric_is_optional = true;
    return annotate_metric(catalogue, scratch, &request, &has_main, annotations);
}

static bool annotate_findings(tl_catalogue *catalogue, tl_arena *scratch, tl_annotations *annotations) {
    tl_leak_result leaks = {0};
    tl_leak_request request = {.min_growth = TL_DEFAULT_MIN_GROWTH};
    tl_explanation explanation;
    return tl_list_snapshots(catalogue) &&
           (!tl_snapshot_count(catalogue) || tl_query_leaks(catalogue, scratch, &request, &leaks)) &&
           tl_annotate_leaks(annotations, &leaks.report) &&
           tl_query_findings(catalogue, scratch, (tl_known_results){.leaks = &leaks.report}, &explanation) &&
           tl_annotate_findings(annotations, &explanation);
}

bool tl_query_annotations(tl_catalogue *catalogue, const tl_profile_request *request,
                          tl_annotations *annotations) {
    tl_arena scratch = tl_arena_new(annotations->arena->diag);
    bool ok = annotate_profiles(catalogue, &scratch, *request, annotations) &&
              annotate_findings(catalogue, &scratch, annotations);
    tl_arena_free(&scratch);
    return ok;
}
