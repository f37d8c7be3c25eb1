#include "library/comparison.h"

#include "analyzer/compare/fairness.h"
#include "analyzer/compare/heaps.h"
#include "analyzer/compare/inference/verdict.h"
#include "analyzer/compare/profiles.h"
#include "analyzer/heap/summary.h"
#include "library/catalogue_state.h"
#include "library/children.h"
#include "library/heaps.h"
#include "library/process_samples.h"
#include "library/siblings.h"

// Of the error rate, where totals besides the metric's count too.
static const double FURTHER_TOTALS_SHARE = 0.2;

typedef struct {
    const char *name;
    double probe; // Of its recording.
} probed_capture;

typedef struct {
    tl_arena *arena;
    const tl_comparison_request *request;
    tl_catalogue *sides[TL_SIDES];
    bool ran_to_exit[TL_SIDES]; // Every recording is of a program from its start to its exit.
    TL_ARRAY(probed_capture) probed[TL_SIDES];
} comparer;

static bool has_further_totals(const tl_comparison_request *request) {
    return request->criteria.design == TL_DESIGN_PAIRS && request->criteria.normalization == TL_PER_RECORDING;
}

static bool did_all_run_to_exit(const tl_catalogue *side) {
    TL_EACH(tl_catalogue_entry *const, entry, &side->entries) {
        const tl_recording_notes *notes = tl_notes_of(side, *entry);
        if (!notes || !notes->ran_to_exit) return false;
    }
    return true;
}

static int64_t unnamed_bytes(const tl_heap *heap) {
    int64_t bytes = 0;
    TL_EACH(const tl_heap_type, type, &heap->types) bytes += type->is_unnamed ? type->bytes : 0;
    return bytes;
}

static bool add_summary(tl_arena *arena, const tl_heap *heap, tl_heap_history *summaries) {
    tl_heap_summary summary;
    if (!heap->snapshot.complete)
        return tl_fail(arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "%s is incomplete, so comparing it would mislead. Take the snapshot again.",
                       heap->snapshot.name);
    if (unnamed_bytes(heap) > heap->snapshot.bytes / 100)
        return tl_fail(
            arena->diag, TL_ERROR_NO_DATA,
            "%s does not name its types, so they cannot be matched. Give its process's earlier "
            "snapshots on the same side too, or take it again while no other tool traces the process.",
            heap->snapshot.name);
    return tl_summarize_heap(arena, heap, TL_SUMMARY_PATHS, &summary) && TL_PUSH(arena, summaries, summary);
}

// An id alone does not tell processes apart: in containers, all have the same.
static bool are_of_one_recording(const tl_snapshot *a, const tl_snapshot *b) {
    return a->process_id && a->process_id == b->process_id && a->recording == b->recording;
}

// The snapshots of one process are not independent measurements, so only its last whole one is compared.
static bool stands_for_recording(const tl_catalogue *side, size_t index) {
    const tl_snapshot *snapshot = tl_snapshot_at(side, index);
    for (size_t i = tl_snapshot_count(side); i-- > 0;) {
        const tl_snapshot *other = tl_snapshot_at(side, i);
        if (are_of_one_recording(snapshot, other) &&
            (other->complete == snapshot->complete ? i > index : other->complete))
            return false;
    }
    return true;
}

// A query may free the catalogue's entries, so this is taken from them first.
static bool note_recordings(comparer *self, int side) {
    self->ran_to_exit[side] = did_all_run_to_exit(self->sides[side]);
    TL_EACH(tl_catalogue_entry *const, entry, &self->sides[side]->entries) {
        tl_process_samples samples = tl_process_samples_of(self->sides[side], (*entry)->recording);
        probed_capture capture = {tl_copy_string(self->arena, (*entry)->name), tl_mean_probe(&samples)};
        if (!capture.name || !TL_PUSH(self->arena, &self->probed[side], capture)) return false;
    }
    return true;
}

static bool open_side(comparer *self, int side, unsigned needs) {
    if (self->sides[side]) return true;
    tl_open_options options = self->request->sides[side];
    options.needs = needs;
    options.details = tl_details_for_request(&self->request->profile);
    if (has_further_totals(self->request)) {
        options.details |= tl_details_for(TL_METRIC_CPU) | tl_details_for(TL_METRIC_ALLOC);
        options.is_long_lived = true;
    }
    return (self->sides[side] = tl_open_catalogue(self->arena->diag, &options)) &&
           note_recordings(self, side);
}

static bool summarize_side(comparer *self, int side, tl_heap_history *summaries) {
    if (!open_side(self, side, TL_NEED_LAST_GRAPHS)) return false;
    tl_catalogue *inputs = self->sides[side];
    if (!tl_require_snapshots(inputs)) return false;
    for (size_t i = 0; i < tl_snapshot_count(inputs); i++) {
        if (!stands_for_recording(inputs, i)) continue;
        const tl_heap *heap = tl_query_heap(inputs, i);
        if (!heap || !add_summary(self->arena, heap, summaries)) return false;
    }
    if (summaries->count < tl_snapshot_count(inputs))
        TL_WARN(self->arena->diag, only_last_snapshots_compared, tl_side_name(side),
                tl_snapshot_count(inputs));
    tl_release_captures(inputs);
    return true;
}

static bool compare_heaps(comparer *self, tl_comparison *comparison) {
    const tl_comparison_request *request = self->request;
    tl_diag *diag = self->arena->diag;
    tl_compared by = request->by_is_given ? request->by : TL_COMPARE_TYPES;
    tl_criteria criteria = request->criteria;
    if (request->profile_option) return TL_FAIL(diag, option_is_for_profiles, request->profile_option);
    if (by == TL_COMPARE_FUNCTIONS || by == TL_COMPARE_LINES)
        return TL_FAIL(diag, heaps_have_no_such_rows, by == TL_COMPARE_LINES ? "line" : "function");
    if (criteria.normalization == TL_PER_SECOND) return TL_FAIL(diag, heaps_have_no_duration);
    criteria.min_cost = request->heap_min_cost;
    tl_heap_history sides[TL_SIDES] = {0};
    for (int side = 0; side < TL_SIDES; side++)
        if (!summarize_side(self, side, &sides[side])) return false;
    return tl_compare_heaps(self->arena, sides, by, &criteria, comparison);
}

// A side without throws or waits may be the good news, but one without samples was not recorded properly.
static bool check_profiles(const comparer *self, const tl_profile profiles[TL_SIDES]) {
    tl_diag *diag = self->arena->diag;
    const tl_metric_info *base = tl_metric_describe(profiles[TL_BASE].metric);
    if (profiles[TL_BASE].metric != profiles[TL_NEW_SIDE].metric)
        return TL_FAIL(diag, sides_of_different_metrics, base->name,
                       tl_metric_describe(profiles[TL_NEW_SIDE].metric)->name);
    for (int side = 0; side < TL_SIDES; side++)
        if (!profiles[side].parts.count && !base->is_occasional)
            return TL_FAIL(diag, side_without_samples, tl_side_name(side),
                           self->request->sides[side].paths.items[0], base->name);
    return true;
}

static bool fail_for_want_of_data(const comparer *self) {
    const char *path = self->request->sides[TL_BASE].paths.items[0];
    const char *samples = tl_samples_beside(self->arena, path);
    return samples ? TL_FAIL(self->arena->diag, samples_to_compare_elsewhere, path, samples)
                   : TL_FAIL(self->arena->diag, nothing_to_compare, path);
}

// 0 if its recording has none.
static double probe_of(const comparer *self, int side, const tl_part *part) {
    TL_EACH(const probed_capture, capture, &self->probed[side]) {
        if (strcmp(capture->name, part->name) == 0) return capture->probe;
    }
    return 0;
}

// A probe stands for a whole run, and says little about a machine of another kind.
static bool add_probes(const comparer *self, const tl_profile profiles[TL_SIDES], tl_criteria *criteria) {
    const tl_filter *filter = &self->request->profile.filter;
    size_t count = profiles[TL_BASE].parts.count + profiles[TL_NEW_SIDE].parts.count;
    if (criteria->design == TL_DESIGN_UNKNOWN || filter->from || filter->to != INT64_MAX ||
        !profiles[TL_BASE].parts.count || !profiles[TL_NEW_SIDE].parts.count)
        return true;
    double *next = TL_NEW(self->arena, double, count);
    criteria->probes = next;
    for (int side = 0; next && side < TL_SIDES; side++) {
        TL_EACH(const tl_part, part, &profiles[side].parts) *next++ = probe_of(self, side, part);
    }
    return next;
}

static bool judge_profiles(const comparer *self, const tl_profile profiles[TL_SIDES],
                           tl_comparison *comparison) {
    const tl_filter *filter = &self->request->profile.filter;
    tl_criteria criteria = self->request->criteria;
    bool is_all_the_work = self->ran_to_exit[TL_BASE] && self->ran_to_exit[TL_NEW_SIDE] && !filter->from &&
                           filter->to == INT64_MAX;
    if (criteria.design == TL_DESIGN_UNKNOWN && is_all_the_work && tl_took_turns(profiles))
        criteria.design = TL_DESIGN_TURNS;
    return add_probes(self, profiles, &criteria) &&
           tl_compare_profiles(self->arena, profiles, self->request->by, &criteria, comparison);
}

// Adds its total, unless some recording lacks the metric. Its warnings would only repeat the first metric's.
static bool add_total_of(const comparer *self, tl_arena *scratch, tl_metric metric, tl_criteria criteria,
                         tl_comparison *comparison, tl_culprit *culprit) {
    tl_profile_request request = self->request->profile;
    tl_profile profiles[TL_SIDES];
    tl_comparison other;
    size_t warnings = scratch->diag->warning_count;
    bool is_recorded = true;
    request.metric = metric;
    for (int side = 0; side < TL_SIDES; side++) {
        if (!tl_query_profile_by_run(self->sides[side], scratch, &request, &profiles[side])) return false;
        is_recorded &= profiles[side].parts.count == comparison->sides[side].recordings;
    }
    criteria.error_rate *= 2; // Half goes to its parts, which only serve to name a culprit.
    if (is_recorded) {
        if (!tl_compare_profiles(self->arena, profiles, TL_COMPARE_FUNCTIONS, &criteria, &other) ||
            !TL_PUSH(self->arena, &comparison->totals,
                     (tl_further_total){TL_TOTAL_OF_METRIC, metric, other.whole}))
            return false;
        if (tl_is_change(other.whole.verdict)) *culprit = other.culprit;
        culprit->function = TL_NONE;
    }
    scratch->diag->warning_count = warnings;
    return true;
}

// Both commands did the same work, so CPU time, allocated bytes and wall time all count.
static bool judge_pairs(const comparer *self, tl_arena *scratch, const tl_profile profiles[TL_SIDES],
                        tl_comparison *comparison) {
    tl_criteria first = self->request->criteria;
    if (!add_probes(self, profiles, &first)) return false;
    tl_criteria further = first;
    tl_metric other = profiles->metric == TL_METRIC_ALLOC ? TL_METRIC_CPU : TL_METRIC_ALLOC;
    tl_further_total elapsed = {.kind = TL_TOTAL_ELAPSED, .metric = TL_METRIC_WALL};
    tl_culprit culprit = {0};
    first.error_rate *= 1 - FURTHER_TOTALS_SHARE;
    further.error_rate *= FURTHER_TOTALS_SHARE / 2;
    if (!tl_compare_profiles(self->arena, profiles, self->request->by, &first, comparison) ||
        !add_total_of(self, scratch, other, further, comparison, &culprit))
        return false;
    // A filter cannot narrow the wall time.
    if (!tl_filter_is_set(&self->request->profile.filter) &&
        (!tl_compare_durations(scratch, profiles, &further, &elapsed.change) ||
         !TL_PUSH(self->arena, &comparison->totals, elapsed)))
        return false;
    tl_weigh_further_totals(comparison, &culprit);
    return true;
}

static bool compare_profiles(comparer *self, tl_arena *scratch, tl_comparison *comparison) {
    const tl_comparison_request *request = self->request;
    tl_profile_request base = request->profile;
    tl_profile profiles[TL_SIDES] = {0};
    base.heap_will_do = true;
    unsigned fallback = base.metric_is_given ? 0 : TL_NEED_LAST_GRAPHS | TL_NEED_HEAP_OR_SAMPLES;
    if (!open_side(self, TL_BASE, TL_NEED_TRACES | fallback) ||
        !tl_query_profile_by_run(self->sides[TL_BASE], scratch, &base, &profiles[TL_BASE]))
        return false;
    if (tl_has_heap_instead(self->sides[TL_BASE], &base, &profiles[TL_BASE]))
        return compare_heaps(self, comparison);
    if (!profiles[TL_BASE].parts.count && !base.metric_is_given) return fail_for_want_of_data(self);
    return open_side(self, TL_NEW_SIDE, TL_NEED_TRACES) &&
           tl_query_profile_by_run(self->sides[TL_NEW_SIDE], scratch, &request->profile,
                                   &profiles[TL_NEW_SIDE]) &&
           check_profiles(self, profiles) &&
           (has_further_totals(request) ? judge_pairs(self, scratch, profiles, comparison)
                                        : judge_profiles(self, profiles, comparison));
}

bool tl_query_comparison(tl_arena *arena, const tl_comparison_request *request, tl_comparison *comparison) {
    tl_arena scratch = tl_arena_new(arena->diag);
    comparer self = {.arena = arena, .request = request};
    bool of_heaps = request->of_heaps || request->by == TL_COMPARE_ROOTS;
    bool ok = of_heaps ? compare_heaps(&self, comparison) : compare_profiles(&self, &scratch, comparison);
    for (int side = 0; side < TL_SIDES; side++) tl_close_catalogue(self.sides[side]);
    tl_arena_free(&scratch);
    return ok;
}
