#include "analyzer/compare/profiles.h"

#include "analyzer/compare/fairness.h"
#include "analyzer/compare/inference/changes.h"
#include "analyzer/compare/inference/machine_speed.h"
#include "analyzer/compare/inference/verdict.h"
#include "analyzer/profile/categories.h"
#include "base/units.h"

#include <math.h>

// With one recording a side, how far an amount is assumed to stray from one recording to the next. On a
// shared machine the time of memory-bound code can double.
static const double ASSUMED_TIME_NOISE = 0.25, ASSUMED_COUNT_NOISE = 0.1;

enum {
    KINDS_APART = TL_TOTAL_TRACER - TL_TOTAL_JIT + 1
};

typedef struct {
    tl_arena *arena, *scratch;
    const tl_criteria *criteria;
    tl_comparison *comparison;
    tl_merged_side sides[TL_SIDES];
    tl_row_index index;
    tl_measurements measurements;
    double *apart[KINDS_APART]; // Per recording.
} comparer;

static bool begin_measurements(tl_arena *arena, const tl_profile profiles[TL_SIDES],
                               const tl_criteria *criteria, tl_measurements *measurements) {
    const tl_metric_info *metric = tl_metric_describe(profiles->metric);
    size_t recordings[] = {profiles[TL_BASE].parts.count, profiles[TL_NEW_SIDE].parts.count};
    *measurements = (tl_measurements){
        .design.assumed_noise = metric->kind == TL_CELL_DURATION ? ASSUMED_TIME_NOISE : ASSUMED_COUNT_NOISE,
        .sampling = profiles->metric == TL_METRIC_RETAINED ? TL_EXACT
                    : metric->has_sampler                  ? TL_TIMED_SAMPLES
                                                           : TL_RANDOM_SAMPLES,
        .follows_machine = profiles->metric == TL_METRIC_CPU,
        .has_stride = tl_has_allocation_ticks(profiles)};
    if (!tl_begin_measurements(arena, recordings, criteria, measurements)) return false;
    for (int side = 0; side < TL_SIDES; side++) {
        double *seconds = measurements->seconds + tl_first_recording(&measurements->design, side);
        TL_EACH(const tl_part, part, &profiles[side].parts)
            *seconds++ = (double)part->duration / TL_NS_PER_SECOND;
    }
    return true;
}

static bool observe(comparer *self, uint32_t *latest, tl_observation seen) {
    tl_measurements *measurements = &self->measurements;
    tl_observation *known = *latest == TL_NONE ? NULL : &measurements->observations.items[*latest];
    if (known && known->recording == seen.recording && known->row == seen.row) {
        known->amount += seen.amount;
        known->samples += seen.samples;
        return true;
    }
    *latest = (uint32_t)measurements->observations.count;
    return TL_PUSH(self->scratch, &measurements->observations, seen);
}

static void set_apart(const comparer *self, const tl_profile *profile, const tl_sample *sample,
                      size_t recording) {
    tl_category category = tl_stack_category(profile, tl_profile_stack(profile, sample->stack));
    bool is_jit = category == TL_CATEGORY_JIT;
    if (!is_jit && category != TL_CATEGORY_LOADER) return;
    self->apart[(is_jit ? TL_TOTAL_JIT : TL_TOTAL_LOADER) - TL_TOTAL_JIT][recording] +=
        (double)tl_sample_weight(profile, sample);
}

static bool observe_side(comparer *self, int side) {
    const tl_profile *profile = self->sides[side].profile;
    uint32_t *latest = tl_new_indices(self->scratch, tl_profile_stack_count(profile));
    size_t first = tl_first_recording(&self->measurements.design, side), part = 0;
    if (!latest) return false;
    TL_EACH_SAMPLE(sample, profile) {
        while (part + 1 < profile->parts.count &&
               profile->parts.items[part + 1].first_moment <= sample->first)
            part++;
        uint32_t stack = self->sides[side].copier.stacks[sample->stack];
        if (stack == TL_NONE) {
            set_apart(self, profile, sample, first + part);
            continue;
        }
        size_t key = self->index.by_label
                         ? TL_MIN(tl_sample_label(profile, sample), profile->labels.entries.count)
                         : sample->stack;
        uint32_t row = self->index.rows[side][key];
        if (row == TL_NONE) continue;
        int64_t samples = profile->counts_objects ? 1 : TL_MAX(tl_sample_occurrences(profile, sample), 1);
        self->comparison->rows.items[row].counts[side] += samples;
        self->comparison->sides[side].count += samples;
        tl_observation seen = {
            (uint32_t)(first + part), stack, row, false, (double)tl_sample_weight(profile, sample),
            (double)samples};
        if (!observe(self, &latest[sample->stack], seen)) return false;
    }
    return true;
}

static void describe_side(const comparer *self, int side) {
    const tl_profile *profile = self->sides[side].profile;
    tl_comparison_side *described = &self->comparison->sides[side];
    double *tracer =
        self->apart[TL_TOTAL_TRACER - TL_TOTAL_JIT] + tl_first_recording(&self->measurements.design, side);
    described->recordings = TL_MAX(profile->parts.count, 1);
    TL_EACH(const tl_part, part, &profile->parts) {
        described->duration += part->duration;
        *tracer++ = (double)part->tracer_ns;
    }
    described->duration /= (int64_t)described->recordings;
}

static bool list_apart(const comparer *self) {
    const tl_design *design = &self->measurements.design;
    for (tl_total_kind kind = TL_TOTAL_JIT; kind <= TL_TOTAL_TRACER; kind++) {
        tl_series series = {.amounts = self->apart[kind - TL_TOTAL_JIT], .references = design->divisors};
        tl_estimate estimate = tl_estimate_of(design, &series);
        double base = estimate.amounts[TL_BASE], new = estimate.amounts[TL_NEW_SIDE];
        // A pprof file does not keep the tracer's time.
        if ((kind == TL_TOTAL_TRACER ? fmin(base, new) : fmax(base, new)) <= 0) continue;
        tl_further_total total = {kind, self->comparison->merged->metric,
                                  tl_change_of_total(&estimate, self->criteria, 0, TL_ERROR_RATE)};
        tl_note_recorded_total(design, &total.change);
        if (!TL_PUSH(self->arena, &self->comparison->apart, total)) return false;
    }
    return true;
}

static double divisor_of(const comparer *self, int side) {
    double sum = tl_side_sum(&self->measurements.design, self->measurements.design.divisors, side);
    return sum > 0 ? sum : 1;
}

static bool weigh_merged_stacks(const comparer *self) {
    tl_comparison *comparison = self->comparison;
    double divisors[] = {divisor_of(self, TL_BASE), divisor_of(self, TL_NEW_SIDE)};
    divisors[TL_NEW_SIDE] /= 1 + self->measurements.design.slowdown; // Stacks keep their amounts as recorded.
    comparison->recording_scale = divisors[TL_BASE] / (double)comparison->sides[TL_BASE].recordings;
    for (int side = 0; side < TL_SIDES; side++)
        comparison->stack_amounts[side] =
            TL_NEW(self->arena, double, tl_profile_stack_count(comparison->merged));
    if (!tl_ok(self->arena->diag)) return false;
    TL_EACH(const tl_observation, seen, &self->measurements.observations) {
        int side = tl_side_of(&self->measurements.design, seen->recording);
        comparison->stack_amounts[side][seen->stack] += seen->amount / divisors[side];
    }
    return true;
}

static unsigned categories_left_out(const comparer *self, const tl_profile profiles[TL_SIDES]) {
    if (!tl_metric_describe(profiles->metric)->has_sampler) return 0;
    return (self->criteria->includes_jit ? 0 : 1U << TL_CATEGORY_JIT | 1U << TL_CATEGORY_LOADER) |
           (tl_differ_in_kernel_time(self->arena->diag, profiles, self->criteria) ? 1U << TL_CATEGORY_KERNEL
                                                                                  : 0);
}

static bool compare(comparer *self, const tl_profile profiles[TL_SIDES], tl_compared by) {
    tl_comparison *comparison = self->comparison;
    unsigned left_out = categories_left_out(self, profiles);
    for (int side = 0; side < TL_SIDES; side++)
        self->sides[side] = (tl_merged_side){.profile = &profiles[side], .left_out = left_out};
    if (!tl_merge_sides(self->scratch, self->sides, comparison->merged) ||
        !tl_make_rows(self->arena, self->scratch, self->sides, by, comparison, &self->index) ||
        !begin_measurements(self->scratch, profiles, self->criteria, &self->measurements))
        return false;
    self->measurements.merged = comparison->merged;
    self->measurements.rows_decide = self->index.by_label;
    for (int i = 0; i < KINDS_APART; i++)
        if (!(self->apart[i] = TL_NEW(self->scratch, double, tl_recording_count(&self->measurements.design))))
            return false;
    for (int side = 0; side < TL_SIDES; side++) {
        describe_side(self, side);
        if (!observe_side(self, side)) return false;
    }
    TL_EACH(tl_comparison_row, row, &comparison->rows)
        row->is_unreliable |= self->index.by_label && self->measurements.has_stride;
    return tl_check_fairness(self->scratch, profiles, self->criteria, comparison) &&
           tl_judge(self->arena, self->scratch, &self->measurements, self->criteria, comparison) &&
           list_apart(self) && weigh_merged_stacks(self);
}

bool tl_compare_profiles(tl_arena *arena, const tl_profile profiles[TL_SIDES], tl_compared by,
                         const tl_criteria *criteria, tl_comparison *comparison) {
    const tl_metric_info *metric = tl_metric_describe(profiles->metric);
    *comparison = (tl_comparison){.metric = metric->name,
                                  .title = metric->title,
                                  .unit = metric->unit,
                                  .kind = metric->kind,
                                  .row_noun = tl_compared_noun(by),
                                  .min_cost = criteria->min_cost,
                                  .merged = TL_NEW(arena, tl_profile, 1)};
    if (!comparison->merged) return false;
    *comparison->merged = tl_profile_new(arena, profiles->metric);
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = compare(
        &(comparer){.arena = arena, .scratch = &scratch, .criteria = criteria, .comparison = comparison},
        profiles, by);
    tl_arena_free(&scratch);
    return ok;
}

bool tl_compare_durations(tl_arena *scratch, const tl_profile profiles[TL_SIDES], const tl_criteria *criteria,
                          tl_change *change) {
    tl_measurements measurements;
    if (!begin_measurements(scratch, profiles, criteria, &measurements)) return false;
    tl_set_divisors(&measurements, criteria);
    double *nanoseconds = measurements.seconds;
    for (size_t i = 0; i < tl_recording_count(&measurements.design); i++) nanoseconds[i] *= TL_NS_PER_SECOND;
    measurements.design.assumed_noise = ASSUMED_TIME_NOISE;
    if (criteria->probes && !tl_allow_for_speed(scratch, &measurements.design, nanoseconds, criteria->probes,
                                                criteria->error_rate))
        return false;
    tl_series series = {.amounts = nanoseconds, .references = measurements.design.divisors};
    tl_estimate estimate = tl_estimate_of(&measurements.design, &series);
    *change = tl_change_of_total(&estimate, criteria, 0, criteria->error_rate);
    tl_note_recorded_total(&measurements.design, change);
    return true;
}
