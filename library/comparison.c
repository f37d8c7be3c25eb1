#include "library/comparison.h"

#include "analyzer/compare/heaps.h"
#include "analyzer/compare/profiles.h"
#include "analyzer/heap/summary.h"
#include "base/text.h"
#include "library/heaps.h"
#include "library/siblings.h"

typedef struct {
    tl_arena *arena;
    const tl_comparison_request *request;
    tl_catalogue *sides[TL_SIDES];
} comparer;

static int64_t unnamed_bytes(const tl_heap *heap) {
    int64_t bytes = 0;
    TL_EACH(const tl_heap_type, type, &heap->types)
        bytes += tl_starts_with(type->name, "Type(0x") ? type->bytes : 0;
    return bytes;
}

static bool add_summary(tl_arena *arena, const tl_heap *heap, tl_heap_history *summaries) {
    tl_heap_summary summary;
    if (!heap->snapshot.complete)
        return tl_fail(arena->diag, TL_ERROR_DAMAGED_INPUT,
                       "%s is incomplete, so comparing it would mislead. Take the snapshot again.",
                       heap->snapshot.name);
    if (unnamed_bytes(heap) > heap->snapshot.bytes / 100)
        return tl_fail(arena->diag, TL_ERROR_NO_DATA,
                       "%s does not name its types, so they cannot be matched. Give its process's earlier "
                       "snapshots on the same side too.",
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

static bool open_side(comparer *self, int side, unsigned needs) {
    if (self->sides[side]) return true;
    tl_open_options options = self->request->sides[side];
    options.needs = needs;
    options.details = tl_details_for_request(&self->request->profile);
    return (self->sides[side] = tl_open_catalogue(self->arena->diag, &options)) != NULL;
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

static bool compare_profiles(comparer *self, tl_arena *scratch, tl_comparison *comparison) {
    const tl_comparison_request *request = self->request;
    tl_profile_request base = request->profile;
    tl_profile profiles[TL_SIDES] = {0};
    base.heap_will_do = true;
    unsigned fallback = base.metric_is_given ? 0 : TL_NEED_LAST_GRAPHS | TL_NEED_HEAP_OR_SAMPLES;
    if (!open_side(self, TL_BASE, TL_NEED_TRACES | fallback) ||
        !tl_query_profile(self->sides[TL_BASE], scratch, &base, &profiles[TL_BASE]))
        return false;
    if (tl_has_heap_instead(self->sides[TL_BASE], &base, &profiles[TL_BASE]))
        return compare_heaps(self, comparison);
    if (!profiles[TL_BASE].parts.count && !base.metric_is_given) return fail_for_want_of_data(self);
    return open_side(self, TL_NEW_SIDE, TL_NEED_TRACES) &&
           tl_query_profile(self->sides[TL_NEW_SIDE], scratch, &request->profile, &profiles[TL_NEW_SIDE]) &&
           check_profiles(self, profiles) &&
           tl_compare_profiles(self->arena, profiles, request->by, &request->criteria, comparison);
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
