#include "analyzer/compare/profiles.h"

#include "analyzer/compare/fairness.h"
#include "base/units.h"
#include "model/slices.h"

#include <math.h>

static tl_metric_noise noise_of(tl_metric metric) {
    bool is_time = tl_metric_describe(metric)->kind == TL_CELL_DURATION;
    return (tl_metric_noise){.follows_machine = metric == TL_METRIC_CPU, .unmeasured = is_time ? 0.1 : 0.05};
}

static void time_units(const tl_profile *profile, tl_measured_side *measured, tl_comparison_side *described) {
    described->recordings = TL_MAX(profile->parts.count, 1);
    for (size_t unit = 0; profile->parts.count && unit < measured->units; unit++) {
        int64_t duration = profile->parts.items[measured->is_one_run ? 0 : unit].duration;
        measured->seconds[unit] =
            (double)duration / TL_NS_PER_SECOND / (double)(measured->is_one_run ? measured->units : 1);
    }
    TL_EACH(const tl_part, part, &profile->parts) described->duration += part->duration;
    described->duration /= (int64_t)described->recordings;
}

static bool measure(tl_arena *scratch, const tl_profile *profile, int side, const tl_row_index *index,
                    tl_measurements *table, tl_comparison *comparison) {
    tl_u32_array starts;
    if (!tl_profile_units(scratch, profile, &starts) ||
        !tl_begin_measured_side(scratch, table, side, starts.count, profile->parts.count < 2))
        return false;
    tl_measured_side *measured = &table->sides[side];
    if (profile->metric <= TL_METRIC_WALL &&
        !(measured->unit_samples = tl_alloc(scratch, table->rows, starts.count * sizeof(double))))
        return false;
    for (size_t row = 0; profile->metric == TL_METRIC_RETAINED && row < table->rows; row++)
        measured->samples[row] = INFINITY;
    TL_EACH_SAMPLE(sample, profile) {
        size_t key = index->by_label ? TL_MIN(tl_sample_label(profile, sample), profile->labels.entries.count)
                                     : sample->stack;
        uint32_t row = index->rows[side][key];
        tl_sample rest = *sample;
        for (tl_piece piece; row != TL_NONE && tl_take_piece(profile, &starts, &rest, &piece);) {
            tl_row_amounts(measured, row)[piece.unit] += (double)piece.weight;
            int64_t samples = profile->counts_objects ? 1 : TL_MAX(piece.samples, 1);
            measured->samples[row] += (double)samples;
            if (measured->unit_samples)
                measured->unit_samples[row * starts.count + piece.unit] += (double)samples;
            comparison->rows.items[row].counts[side] += samples;
            comparison->sides[side].count += samples;
        }
    }
    time_units(profile, measured, &comparison->sides[side]);
    return true;
}

static bool weigh_merged_stacks(tl_arena *arena, const tl_merged_side *merged, int side, double divisor,
                                tl_comparison *comparison) {
    double *amounts = TL_NEW(arena, double, tl_profile_stack_count(comparison->merged));
    for (size_t stack = 0; amounts && stack < tl_profile_stack_count(merged->profile); stack++)
        if (merged->stack_weights[stack] > 0)
            amounts[merged->copier.stacks[stack]] += merged->stack_weights[stack] / divisor;
    return (comparison->stack_amounts[side] = amounts);
}

static bool compare(tl_arena *arena, tl_arena *scratch, const tl_profile profiles[TL_SIDES], tl_compared by,
                    const tl_criteria *criteria, tl_comparison *comparison) {
    tl_merged_side sides[TL_SIDES] = {{.profile = &profiles[TL_BASE]}, {.profile = &profiles[TL_NEW_SIDE]}};
    tl_row_index index;
    if (!tl_merge_sides(scratch, sides, comparison->merged) ||
        !tl_make_rows(arena, scratch, sides, by, comparison, &index))
        return false;
    tl_measurements table = {.rows = comparison->rows.count};
    for (int side = 0; side < TL_SIDES; side++)
        if (!measure(scratch, &profiles[side], side, &index, &table, comparison)) return false;
    if (!tl_check_fairness(scratch, profiles, criteria, comparison) ||
        !tl_judge(arena, &table, criteria, noise_of(profiles->metric), comparison))
        return false;
    comparison->recording_scale =
        tl_divisor(&table, criteria, TL_BASE) / (double)comparison->sides[TL_BASE].recordings;
    for (int side = 0; side < TL_SIDES; side++)
        if (!weigh_merged_stacks(arena, &sides[side], side, tl_divisor(&table, criteria, side), comparison))
            return false;
    return true;
}

bool tl_compare_profiles(tl_arena *arena, const tl_profile profiles[TL_SIDES], tl_compared by,
                         const tl_criteria *criteria, tl_comparison *comparison) {
    const tl_metric_info *metric = tl_metric_describe(profiles->metric);
    *comparison = (tl_comparison){.metric = metric->name,
                                  .title = metric->title,
                                  .unit = metric->unit,
                                  .kind = metric->kind,
                                  .row_noun = tl_compared_noun(by),
                                  .merged = TL_NEW(arena, tl_profile, 1)};
    if (!comparison->merged) return false;
    *comparison->merged = tl_profile_new(arena, profiles->metric);
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = compare(arena, &scratch, profiles, by, criteria, comparison);
    tl_arena_free(&scratch);
    return ok;
}
