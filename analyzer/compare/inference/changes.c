#include "analyzer/compare/inference/changes.h"

#include "analyzer/compare/inference/missing_stacks.h"

#include <math.h>

static tl_change change_with(const tl_estimate *estimate, tl_interval interval) {
    double base = estimate->amounts[TL_BASE], new = estimate->amounts[TL_NEW_SIDE];
    return (tl_change){.amounts = {base, new},
                       .recorded_new = new,
                       .change = base > 0  ? new / base - 1
                                 : new > 0 ? INFINITY
                                           : 0,
                       .low = interval.margin > 0 ? interval.low : NAN,
                       .high = interval.margin > 0 ? interval.high : NAN,
                       .cost = new - base,
                       .verdict = TL_INCONCLUSIVE};
}

static tl_verdict direction_of(const tl_change *change) {
    return change->cost > 0 ? TL_REGRESSED : TL_IMPROVED;
}

// Amounts without noise have no interval.
static bool is_within(const tl_change *change, double threshold) {
    double low = isnan(change->low) ? change->change : change->low;
    double high = isnan(change->high) ? change->change : change->high;
    return high <= threshold && (1 + low) * (1 + threshold) >= 1;
}

bool tl_suggests_change(const tl_change *change, double threshold) {
    return (change->low > 0 || change->high < 0) && !is_within(change, threshold);
}

tl_change tl_change_of_total(const tl_estimate *estimate, const tl_criteria *criteria, double least_amount,
                             double alpha) {
    tl_interval interval = tl_interval_of(estimate, alpha);
    tl_change change = change_with(estimate, interval);
    double size = fabs(change.cost), smaller = fmin(change.amounts[TL_BASE], change.amounts[TL_NEW_SIDE]);
    // A true change of just the threshold is measured below it half the time. Pairs are recorded until there
    // is a verdict, so they take the nearer of the two answers.
    double least = criteria->threshold * smaller / (criteria->design == TL_DESIGN_PAIRS ? 2 : 1);
    if (is_within(&change, criteria->threshold) || size + interval.margin < least_amount)
        change.verdict = TL_UNCHANGED;
    else if (size > interval.margin && size >= fmax(least, least_amount))
        change.verdict = direction_of(&change);
    return change;
}

void tl_note_recorded_total(const tl_design *design, tl_change *total) {
    total->recorded_new = tl_as_recorded(design, total->amounts[TL_NEW_SIDE]);
    if (tl_is_change(total->verdict) && (total->recorded_new - total->amounts[TL_BASE]) * total->cost < 0)
        total->verdict = TL_INCONCLUSIVE;
}

static tl_change judged_change(const tl_study *study, const tl_estimate *estimate, double alpha) {
    tl_interval interval = tl_interval_of(estimate, alpha);
    tl_change change = change_with(estimate, interval);
    double size = fabs(change.cost), least = tl_least_cost(study, estimate);
    change.recorded_new = tl_as_recorded(&study->measurements->design, change.recorded_new);
    if (size > interval.margin && size >= least)
        change.verdict = direction_of(&change);
    else if (interval.margin == 0 || is_within(&change, study->criteria->threshold))
        change.verdict = TL_UNCHANGED;
    return change;
}

static tl_change change_of_part(const tl_study *study, const tl_sums *sums, bool adjusts, double alpha) {
    tl_estimate amount = tl_estimate_amount(study, sums);
    bool is_share = study->criteria->normalization == TL_PER_TOTAL;
    if (!adjusts || !tl_has_rest(study, sums)) return judged_change(study, &amount, alpha);
    tl_estimate relative = tl_estimate_against_rest(study, sums, NULL);
    tl_change change = judged_change(study, &relative, alpha);
    if (is_share) {
        // Shares are shown as they are, but one that only made room for another did not improve.
        tl_change share = judged_change(study, &amount, alpha);
        if (share.verdict != change.verdict) share.verdict = TL_INCONCLUSIVE;
        return share;
    }
    change.recorded_new = tl_as_recorded(&study->measurements->design, amount.amounts[TL_NEW_SIDE]);
    change.is_relative = true;
    return change;
}

tl_change tl_change_of_part(const tl_study *study, const tl_sums *sums, bool adjusts, double alpha) {
    tl_change change = change_of_part(study, sums, adjusts, alpha);
    if (tl_is_change(change.verdict) && tl_may_be_missing_stacks(study, sums))
        change.verdict = TL_INCONCLUSIVE;
    return change;
}
