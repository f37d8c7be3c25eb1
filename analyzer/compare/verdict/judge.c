#include "analyzer/compare/verdict/judge.h"

#include "analyzer/compare/gaps.h"
#include "analyzer/compare/verdict/conclusion.h"
#include "analyzer/compare/verdict/yardstick.h"

#include <math.h>

static const double ALPHA = 0.05;
static const double ONE_SIDED_ALPHA = 0.1; // 5% in each direction.
// With one recording a side, a row moves against the rest by about this from run to run.
static const double UNMEASURED_RELATIVE = 0.02;
// Less than this is too little to measure against.
static const double THINNEST_SHARE = 0.02, THINNEST_SAMPLES = 20;
static const double SIMILAR_DURATIONS = 1.2;

typedef struct {
    const tl_measurements *table;
    tl_measurements evened; // For tests against the rest. It may be the table itself.
    const tl_criteria *criteria;
    tl_metric_noise noise;
    bool *pooled; // Per row, and for the pool.
    tl_quantity whole, divisor, seconds;
    tl_yardstick yardstick;
    bool is_relative;
    tl_doubts doubts;
} judgement;

typedef struct {
    tl_change change;
    tl_contrast contrast;
    double shortfall; // How many times more data would settle an inconclusive verdict.
} finding;

static double sum_of(const judgement *self, const tl_quantity *what, int side) {
    return tl_sum(what->units[side], self->table->sides[side].units);
}

static double divisor_of_unit(const tl_measurements *table, const tl_criteria *criteria, int side,
                              size_t unit) {
    const tl_measured_side *measured = &table->sides[side];
    double recordings = measured->is_one_run ? 1 / (double)measured->units : 1;
    switch (criteria->normalization) {
    case TL_PER_SECOND: return measured->seconds[unit];
    case TL_PER_TOTAL: return measured->totals[unit];
    case TL_PER_WORK: return recordings * criteria->work[side];
    default: return recordings;
    }
}

double tl_divisor(const tl_measurements *table, const tl_criteria *criteria, int side) {
    double sum = 0;
    for (size_t unit = 0; unit < table->sides[side].units; unit++)
        sum += divisor_of_unit(table, criteria, side, unit);
    return sum > 0 ? sum : 1;
}

static tl_verdict verdict_of(const judgement *self, finding *found, double margin, double whole_ratio) {
    const tl_criteria *criteria = self->criteria;
    const double *ratios = found->contrast.ratios;
    double difference = tl_contrast_difference(&found->contrast), size = fabs(difference);
    double least = fmax(criteria->threshold * fmin(ratios[TL_BASE], ratios[TL_NEW_SIDE]),
                        fmax(criteria->min_cost * whole_ratio, self->noise.least_amount));
    bool matters = size > 0 && size >= least;
    if (matters && size > margin) return difference > 0 ? TL_REGRESSED : TL_IMPROVED;

    // No change was shown. That is "unchanged" only if the data would have shown one that counts.
    double doubt = tl_contrast_interval(&found->contrast, ONE_SIDED_ALPHA).margin;
    double most_hidden = fmax(criteria->threshold * whole_ratio, least);
    if (size + doubt <= most_hidden && !(matters && size > doubt)) return TL_UNCHANGED;
    found->shortfall = tl_square(margin / fmax(size, most_hidden / 2));
    return TL_INCONCLUSIVE;
}

static finding test(const judgement *self, const tl_quantity *amount, const tl_quantity *reference,
                    double alpha) {
    bool is_relative = reference == &self->yardstick.rest.sum;
    finding found = {.contrast =
                         tl_compare_quantities(self->table, amount, reference,
                                               is_relative ? UNMEASURED_RELATIVE : self->noise.unmeasured)};
    tl_interval interval = tl_contrast_interval(&found.contrast, alpha);
    double difference = tl_contrast_difference(&found.contrast), whole_ratio = 0;
    for (int side = 0; side < TL_SIDES; side++) {
        double sum = sum_of(self, reference, side);
        if (sum > 0)
            whole_ratio += (is_relative ? &self->evened : self->table)->sides[side].total / sum / TL_SIDES;
    }
    double base = found.contrast.ratios[TL_BASE];
    found.change = (tl_change){
        .change = base > 0         ? difference / base
                  : difference > 0 ? INFINITY
                                   : 0,
        .low = interval.margin > 0 ? interval.low : NAN,
        .high = interval.margin > 0 ? interval.high : NAN,
        .cost =
            difference * sum_of(self, reference, TL_BASE) / tl_divisor(self->table, self->criteria, TL_BASE),
        .is_relative = is_relative,
    };
    found.change.verdict = verdict_of(self, &found, interval.margin, whole_ratio);
    return found;
}

static finding test_against_rest(const judgement *self, size_t row, double alpha) {
    tl_quantity amount = tl_row_quantity(&self->evened, row);
    return test(self, &amount, &self->yardstick.rest.sum, alpha);
}

static bool is_thin(const tl_blend *part) {
    return fmin(part->shares[TL_BASE], part->shares[TL_NEW_SIDE]) <= THINNEST_SHARE ||
           fmin(part->sum.samples[TL_BASE], part->sum.samples[TL_NEW_SIDE]) < THINNEST_SAMPLES;
}

static bool is_nearly_all(const tl_blend *part) {
    return fmin(part->shares[TL_BASE], part->shares[TL_NEW_SIDE]) >= 1 - 2 * THINNEST_SHARE;
}

// Unless the user vouches for the amounts, a change that the recordings' lengths could explain must also show
// per second or against the rest. Likewise an equal amount in a much shorter time may be a higher rate.
// `row` is TL_NONE when there is no rest.
static void allow_for_duration(judgement *self, const tl_quantity *amount, size_t row, double alpha,
                               finding *found) {
    if (self->criteria->is_vouched || found->change.verdict == TL_INCONCLUSIVE) return;
    double lengths[TL_SIDES];
    for (int side = 0; side < TL_SIDES; side++)
        lengths[side] = sum_of(self, &self->seconds, side) / sum_of(self, &self->divisor, side);
    if (lengths[TL_BASE] <= 0 || lengths[TL_NEW_SIDE] <= 0) return;
    double stretch = log(lengths[TL_NEW_SIDE] / lengths[TL_BASE]);
    tl_verdict verdict = found->change.verdict;
    if (verdict == TL_UNCHANGED ? fabs(stretch) < log(SIMILAR_DURATIONS)
                                : stretch / log1p(found->change.change) < 0.5)
        return;
    tl_verdict per_second = test(self, amount, &self->seconds, alpha).change.verdict;
    if (per_second == verdict || (verdict == TL_UNCHANGED && per_second == TL_INCONCLUSIVE)) return;
    if (row != TL_NONE && test_against_rest(self, row, alpha).change.verdict == verdict) return;
    found->change.verdict = TL_INCONCLUSIVE;
    self->doubts.duration = true;
}

static tl_change finish(judgement *self, const tl_quantity *amount, finding found) {
    for (int side = 0; side < TL_SIDES; side++)
        found.change.amounts[side] =
            sum_of(self, amount, side) / tl_divisor(self->table, self->criteria, side);
    self->doubts.shortfall = fmax(self->doubts.shortfall, found.shortfall);
    return found.change;
}

static double larger_share(const judgement *self, size_t row) {
    return fmax(tl_row_share(&self->table->sides[TL_BASE], row),
                tl_row_share(&self->table->sides[TL_NEW_SIDE], row));
}

static tl_change judge_row(judgement *self, size_t row, double alpha) {
    tl_quantity amount = tl_row_quantity(self->table, row);
    tl_leave_out(&self->yardstick, row);
    bool has_rest = !is_thin(&self->yardstick.rest);
    if (self->is_relative && has_rest) return finish(self, &amount, test_against_rest(self, row, alpha));
    if (self->is_relative && self->yardstick.weights[row] > 0 && !is_thin(&self->yardstick.all) &&
        !is_nearly_all(&self->yardstick.all)) {
        self->doubts.lone_yardstick = true;
        return finish(self, &amount, (finding){.change = {.low = NAN, .high = NAN, .is_relative = true}});
    }
    finding found = test(self, &amount, &self->divisor, alpha);
    allow_for_duration(self, &amount, has_rest ? row : TL_NONE, alpha, &found);
    self->doubts.no_yardstick |= self->is_relative && tl_is_change(found.change.verdict);
    return finish(self, &amount, found);
}

static tl_change judge_whole(judgement *self) {
    finding found = test(self, &self->whole, &self->divisor, ALPHA);
    if (self->criteria->normalization == TL_PER_TOTAL) found = (finding){.change = {.low = NAN, .high = NAN}};
    if (self->doubts.whole_counts)
        allow_for_duration(self, &self->whole, TL_NONE, ALPHA, &found);
    else
        found.shortfall = 0;
    return finish(self, &self->whole, found);
}

// Rows too small to matter alone may matter together, so they are also tested as one.
static void pool_small_rows(judgement *self, const tl_measurements *table) {
    size_t pool = self->table->rows;
    for (size_t row = 0; row < pool; row++) {
        self->pooled[row] = larger_share(self, row) < self->criteria->min_cost / 2;
        for (int i = 0; self->pooled[row] && i < TL_SIDES; i++) {
            const tl_measured_side *side = &table->sides[i];
            tl_add_row(side, row, 1, tl_row_amounts(side, pool));
            side->samples[pool] += side->samples[row];
        }
    }
}

static bool prepare(tl_arena *arena, judgement *self) {
    self->pooled = TL_NEW(arena, bool, self->table->rows + 1);
    for (int i = 0; i < TL_SIDES; i++) {
        const tl_measured_side *side = &self->table->sides[i];
        self->whole.units[i] = side->totals;
        self->whole.samples[i] = side->total_samples;
        self->seconds.units[i] = side->seconds;
        self->seconds.samples[i] = self->divisor.samples[i] = INFINITY;
        self->divisor.units[i] = TL_NEW(arena, double, side->units);
        if (!tl_ok(arena->diag)) return false;
        for (size_t unit = 0; unit < side->units; unit++)
            self->divisor.units[i][unit] = divisor_of_unit(self->table, self->criteria, i, unit);
    }
    self->evened = *self->table;
    if (self->table->sides[TL_BASE].unit_samples) {
        if (!tl_even_out_gaps(arena, self->table, &self->evened)) return false;
        pool_small_rows(self, &self->evened);
    }
    pool_small_rows(self, self->table);
    tl_contrast whole =
        tl_compare_quantities(self->table, &self->whole, &self->divisor, self->noise.unmeasured);
    bool has_totals = self->criteria->normalization != TL_PER_TOTAL;
    return tl_find_yardstick(arena, &self->evened, self->pooled, &self->divisor, has_totals ? &whole : NULL,
                             &self->yardstick);
}

static bool judge_rows(tl_arena *arena, judgement *self, tl_comparison *comparison) {
    // The rows share the chance of a false alarm in proportion to their size (weighted Bonferroni).
    size_t pool = self->table->rows;
    double shares = 0;
    for (size_t row = 0; row <= pool; row++) shares += self->pooled[row] ? 0 : larger_share(self, row);
    for (size_t row = 0; row < pool; row++) {
        comparison->rows.items[row].own =
            judge_row(self, row, ALPHA * larger_share(self, row) / fmax(shares, 1));
        comparison->rows.items[row].is_small = self->pooled[row];
    }
    if (larger_share(self, pool) <= 0) return true;

    tl_comparison_row small = {.name = tl_format(arena, "[small %ss together]", comparison->row_noun),
                               .function = TL_NONE,
                               .own = judge_row(self, pool, ALPHA * larger_share(self, pool) / shares)};
    for (size_t row = 0; row < pool; row++)
        for (int side = 0; self->pooled[row] && side < TL_SIDES; side++)
            small.counts[side] += comparison->rows.items[row].counts[side];
    return small.name && (small.own.verdict == TL_UNCHANGED || TL_PUSH(arena, &comparison->rows, small));
}

static bool are_identical(const tl_measurements *table) {
    const tl_measured_side *base = &table->sides[TL_BASE], *new = &table->sides[TL_NEW_SIDE];
    if (base->units != new->units || base->is_one_run != new->is_one_run) return false;
    for (size_t i = 0; i < table->rows * base->units; i++)
        if (base->amounts[i] != new->amounts[i]) return false;
    return true;
}

bool tl_judge(tl_arena *arena, tl_measurements *table, const tl_criteria *criteria, tl_metric_noise noise,
              tl_comparison *comparison) {
    tl_total_measurements(table);
    bool by_share = criteria->normalization == TL_PER_TOTAL;
    judgement self = {.table = table,
                      .criteria = criteria,
                      .noise = noise,
                      .is_relative = noise.follows_machine || by_share,
                      .doubts.whole_counts = !by_share && (criteria->is_vouched || !noise.follows_machine)};
    if (!prepare(arena, &self) || !judge_rows(arena, &self, comparison)) return false;
    comparison->whole = judge_whole(&self);
    comparison->normalization = criteria->normalization;
    comparison->threshold = criteria->threshold;
    comparison->min_cost = criteria->min_cost;
    comparison->confidence = 1 - ALPHA;
    if (self.is_relative && !is_thin(&self.yardstick.all) &&
        (!is_nearly_all(&self.yardstick.all) || !self.doubts.no_yardstick)) {
        tl_contrast drift = tl_compare_quantities(table, &self.yardstick.all.sum, &self.divisor, 0);
        comparison->drift = tl_contrast_difference(&drift) / drift.ratios[TL_BASE];
    }
    self.doubts.contested = self.is_relative && self.yardstick.is_contested;
    self.doubts.identical = are_identical(table) && comparison->whole.change == 0;
    return tl_conclude(arena, &self.doubts, comparison);
}
