#include "analyzer/compare/inference/verdict.h"

#include "analyzer/compare/inference/changes.h"
#include "analyzer/compare/inference/culprit.h"
#include "analyzer/compare/inference/machine_speed.h"
#include "analyzer/compare/inference/marking.h"
#include "analyzer/compare/inference/missing_stacks.h"
#include "analyzer/compare/inference/reference.h"
#include "analyzer/compare/inference/selection.h"
#include "analyzer/compare/inference/tables.h"

#include <math.h>

typedef struct {
    tl_arena *arena;
    tl_study study;
    tl_comparison *comparison;
    bool total_decides;
    double alpha; // Of the parts together, and of the total.
    tl_selection selection;
    double cost; // That the verdict is about.
} judgement;

static void conclude(tl_comparison *comparison, tl_verdict verdict, tl_reason reason) {
    comparison->verdict = verdict;
    comparison->reason = reason;
}

// Whether longer recordings could account for half of the total's change, or an equal total hides a new rate.
static bool do_lengths_matter(const tl_study *study, const tl_comparison *comparison) {
    double base = (double)comparison->sides[TL_BASE].duration,
           new = (double)comparison->sides[TL_NEW_SIDE].duration;
    if (base <= 0 || new <= 0) return false;
    tl_estimate total = tl_estimate_amount(study, &study->whole);
    if (total.amounts[TL_BASE] <= 0 || total.amounts[TL_NEW_SIDE] <= 0) return false;
    double longer = log(new / base), more = log(total.amounts[TL_NEW_SIDE] / total.amounts[TL_BASE]);
    return fabs(longer) > fmax(fabs(more) / 2, log1p(study->criteria->threshold));
}

static void choose_tests(judgement *self) {
    tl_study *study = &self->study;
    bool is_share = study->criteria->normalization == TL_PER_TOTAL;
    bool is_fair = study->criteria->design != TL_DESIGN_UNKNOWN;
    study->is_relative = is_share || study->measurements->follows_machine ||
                         (!is_fair && do_lengths_matter(study, self->comparison));
    self->total_decides = !is_share && (is_fair || !study->is_relative);
    self->alpha = study->criteria->error_rate / (self->total_decides ? 2 : 1);
}

static bool allow_for_speed(const judgement *self) {
    tl_measurements *measurements = self->study.measurements;
    const double *probes = self->study.criteria->probes;
    if (!self->total_decides || !measurements->follows_machine || !probes) return true;
    bool ok = tl_allow_for_speed(self->study.arena, &measurements->design, self->study.whole.amounts, probes,
                                 self->alpha);
    self->comparison->machine_slowdown = measurements->design.has_speed ? measurements->design.slowdown : NAN;
    return ok;
}

// Wrongly ruling a change out is no false alarm, so it has an error rate of its own, and can only be wrong on
// one side (two one-sided tests).
static tl_change judge_total(const judgement *self) {
    const tl_study *study = &self->study;
    const tl_measurements *measurements = study->measurements;
    tl_estimate total = tl_estimate_amount(study, &study->whole);
    double alpha = self->total_decides ? fmin(tl_one_sided_alpha(study), TL_ERROR_RATE) : self->alpha;
    tl_change change = tl_change_of_total(&total, study->criteria, measurements->least_amount, alpha);
    if (change.verdict != TL_UNCHANGED)
        change = tl_change_of_total(&total, study->criteria, measurements->least_amount, self->alpha);
    tl_note_recorded_total(&measurements->design, &change);
    if (tl_is_change(change.verdict) && tl_may_be_missing_stacks(study, &study->whole))
        change.verdict = TL_INCONCLUSIVE;
    return change;
}

static void measure_total(const judgement *self) {
    const tl_study *study = &self->study;
    tl_change *whole = &self->comparison->whole;
    *whole = judge_total(self);
    if (study->criteria->normalization == TL_PER_TOTAL)
        *whole = (tl_change){.amounts = {whole->amounts[TL_BASE], whole->amounts[TL_NEW_SIDE]},
                             .recorded_new = whole->recorded_new,
                             .low = NAN,
                             .high = NAN};
}

// A part that stands out only against the rest may have stood still while the rest moved. Good news needs
// the total on its side. Bad news needs that, an edited call, or a sign that the part did not stand still.
static bool is_corroborated(const judgement *self) {
    const tl_change *whole = &self->comparison->whole;
    if (self->cost < 0) return whole->cost <= 0 && whole->recorded_new <= whole->amounts[TL_BASE];
    if (whole->cost >= 0 || self->selection.is_edited) return true;
    tl_estimate amount = tl_estimate_amount(&self->study, &self->selection.changed);
    bool may_be_other_machine = self->study.criteria->design == TL_DESIGN_UNKNOWN;
    return tl_cost_of(&amount) > self->cost / 2 ||
           (tl_is_significant(&amount, TL_ERROR_RATE) && (tl_cost_of(&amount) > 0 || may_be_other_machine));
}

static void judge_by_parts(judgement *self) {
    tl_estimate net = tl_estimate_part(&self->study, &self->selection.changed);
    self->cost = tl_cost_of(&net);
    // Each part was large enough by itself, so the threshold is not applied to their sum again.
    bool is_net_change =
        tl_is_significant(&net, self->selection.is_edited ? tl_one_sided_alpha(&self->study) : self->alpha) &&
        fabs(self->cost) >= tl_least_cost(&self->study, &(tl_estimate){0});
    if (!is_net_change)
        conclude(self->comparison, TL_INCONCLUSIVE, TL_REASON_MOVED);
    else if (self->selection.is_ambiguous || !is_corroborated(self))
        conclude(self->comparison, TL_INCONCLUSIVE, TL_REASON_AMBIGUOUS);
    else
        conclude(self->comparison, self->cost > 0 ? TL_REGRESSED : TL_IMPROVED, TL_REASON_PARTS);
}

static void forget_changes(tl_study *study) {
    TL_EACH(tl_observation, seen, &study->measurements->observations) seen->is_changed = false;
    tl_sum_parts(study);
}

// Once the total has changed, so has every large part's amount. Only their shares then tell them apart.
static bool select_changes(judgement *self) {
    tl_study *study = &self->study;
    bool took_turns = self->total_decides && study->criteria->design >= TL_DESIGN_TURNS;
    study->amounts_are_fair = took_turns && !tl_is_change(self->comparison->whole.verdict);
    bool ok = tl_select_changes(study, self->alpha, &self->selection);
    study->amounts_are_fair = took_turns;
    return ok;
}

static void look_for_change(judgement *self) {
    tl_comparison *comparison = self->comparison;
    conclude(comparison, TL_INCONCLUSIVE, TL_REASON_NOISE);
    if (self->selection.found) judge_by_parts(self);
    if (!self->total_decides || !tl_is_change(comparison->whole.verdict)) return;
    if (comparison->verdict == comparison->whole.verdict) return;
    if (self->selection.found && self->cost * comparison->whole.cost < 0 &&
        comparison->reason == TL_REASON_AMBIGUOUS)
        forget_changes(&self->study);
    conclude(comparison, comparison->whole.verdict, TL_REASON_TOTAL);
    self->cost = comparison->whole.cost;
}

// Sets the drift, and says whether rows leave it out. Where the total counts, a clear drift is a real change.
static bool measure_drift(const judgement *self) {
    const tl_study *study = &self->study;
    if (!study->is_relative) return false;
    tl_sums reference = tl_unexplained(&study->whole);
    reference.amounts = reference.in_reference;
    tl_estimate drift = tl_estimate_amount(study, &reference);
    bool may_be_real =
        tl_is_change(self->comparison->whole.verdict) || study->criteria->design == TL_DESIGN_VOUCHED;
    if (self->total_decides && may_be_real && tl_stands_out(study, &drift, self->alpha)) return false;
    double recorded = tl_as_recorded(&study->measurements->design, drift.amounts[TL_NEW_SIDE]);
    if (drift.amounts[TL_BASE] > 0) self->comparison->drift = recorded / drift.amounts[TL_BASE] - 1;
    return true;
}

static const char *name_of(const tl_study *study, const char *const *function_names, tl_program_part part) {
    if (part.kind != TL_PART_MODULE) return function_names[part.id];
    size_t member = 0;
    while (study->modules[member] != part.id) member++;
    const char *module = study->measurements->merged->functions.items[member].module;
    return *module ? module : TL_UNKNOWN_FRAME;
}

static bool describe_culprit(const judgement *self, tl_program_part part, bool adjusts) {
    const tl_study *study = &self->study;
    tl_comparison *comparison = self->comparison;
    const tl_sums *sums = tl_sums_of(study, part);
    tl_change change = tl_change_of_part(study, sums, adjusts, TL_ERROR_RATE);
    // On a faster machine, what regressed may take less time than before.
    if (change.cost * self->cost <= 0) change = tl_change_of_part(study, sums, true, TL_ERROR_RATE);
    comparison->culprit = (tl_culprit){.name = name_of(study, comparison->names, part),
                                       .display = name_of(study, comparison->display_names, part),
                                       .kind = part.kind,
                                       .function = part.kind == TL_PART_MODULE ? TL_NONE : part.id,
                                       .metric = comparison->merged->metric,
                                       .change = change};
    return tl_locate_culprit(study, part, self->cost, &comparison->culprit);
}

// Where only its plain amount shows the culprit's change, the rest is too unsteady to scale the rows by.
static bool is_rest_too_unsteady(const tl_study *study, tl_program_part culprit) {
    const tl_sums *sums = tl_sums_of(study, culprit);
    if (!study->amounts_are_fair || !tl_has_rest(study, sums)) return false;
    tl_estimate relative = tl_estimate_against_rest(study, sums, NULL);
    return !tl_is_significant(&relative, TL_ERROR_RATE);
}

static bool describe_parts(judgement *self) {
    tl_study *study = &self->study;
    tl_comparison *comparison = self->comparison;
    const tl_profile *merged = study->measurements->merged;
    tl_program_part part;
    bool has_culprit =
        merged && tl_is_change(comparison->verdict) && tl_find_culprit(study, self->cost, &part);
    if (has_culprit) tl_mark_part(study, part);
    comparison->drift = study->measurements->design.slowdown;
    bool adjusts = !(has_culprit && is_rest_too_unsteady(study, part)) && measure_drift(self);
    return (!has_culprit || describe_culprit(self, part, adjusts)) &&
           tl_fill_tables(self->arena, study, adjusts, comparison);
}

// How many times its margin would have to shrink for the estimate to rule out a change of the threshold.
static double doubt_about(const judgement *self, const tl_estimate *estimate, double alpha,
                          bool *is_bounded) {
    double bound = self->study.criteria->threshold * tl_base_total(&self->study);
    double size = fabs(tl_cost_of(estimate)), margin = tl_interval_of(estimate, alpha).margin;
    *is_bounded &= size + margin <= bound;
    return margin / fmax(size, bound / 2);
}

// Without the total, each part must be bounded. That all are needs no sharing of the error rate, and one
// side of each interval is enough. A call that is most of the program is left to its callees.
static double doubt_about_parts(const judgement *self, bool *is_bounded) {
    const tl_study *study = &self->study;
    double doubt = 0;
    for (tl_part_kind kind = 0; kind < TL_PART_KINDS; kind++) {
        for (tl_program_part part = {kind, 0}; part.id < study->counts[kind]; part.id++) {
            const tl_sums *sums = tl_sums_of(study, part);
            double share = tl_share_of(study, sums);
            bool is_group = kind == TL_PART_CALL || kind == TL_PART_MODULE;
            if (share < study->criteria->min_cost || (is_group && share > 2.0 / 3)) continue;
            tl_estimate estimate = tl_estimate_part(study, sums);
            doubt = fmax(doubt, doubt_about(self, &estimate, 2 * self->alpha, is_bounded));
        }
    }
    return doubt;
}

static bool is_change_ruled_out(const judgement *self) {
    const tl_change *whole = &self->comparison->whole;
    double threshold = self->study.criteria->threshold, doubt = 0;
    bool is_bounded = true;
    if (self->total_decides) {
        tl_estimate total = tl_estimate_amount(&self->study, &self->study.whole);
        doubt = doubt_about(self, &total, self->alpha, &is_bounded);
        is_bounded = whole->verdict == TL_UNCHANGED;
    } else {
        doubt = doubt_about_parts(self, &is_bounded);
        is_bounded &= fabs(whole->change) <= threshold && !tl_suggests_change(whole, threshold);
    }
    const size_t *recordings = self->study.measurements->design.recordings;
    self->comparison->recordings_needed =
        (double)TL_MIN(recordings[TL_BASE], recordings[TL_NEW_SIDE]) * doubt * doubt;
    return is_bounded;
}

static bool has_row(const tl_comparison *comparison, tl_verdict verdict) {
    TL_EACH(const tl_comparison_row, row, &comparison->rows) {
        if (row->own.verdict == verdict) return true;
    }
    return false;
}

static bool has_changed_row(const tl_comparison *comparison) {
    return has_row(comparison, TL_REGRESSED) || has_row(comparison, TL_IMPROVED) || comparison->calls.count;
}

// A stride that falls on other places takes from some parts what it gives to others. Only the total is then
// to be believed.
static void check_stride(judgement *self) {
    tl_comparison *comparison = self->comparison;
    if (!has_row(comparison, TL_REGRESSED) || !has_row(comparison, TL_IMPROVED)) return;
    comparison->culprit = (tl_culprit){0};
    tl_withhold_row_verdicts(comparison);
    if (self->total_decides && tl_is_change(comparison->whole.verdict))
        conclude(comparison, comparison->whole.verdict, TL_REASON_TOTAL);
    else
        conclude(comparison, TL_INCONCLUSIVE, TL_REASON_NOISE);
}

static bool are_identical(const tl_study *study) {
    const tl_design *design = &study->measurements->design;
    size_t count = design->recordings[TL_BASE];
    if (count != design->recordings[TL_NEW_SIDE]) return false;
    for (size_t row = 0; row < study->rows->count; row++) {
        const double *amounts = study->sums[TL_PART_ROW][row].amounts;
        for (size_t i = 0; i < count; i++)
            if (amounts[i] != amounts[count + i]) return false;
    }
    return true;
}

static void explain_no_change(judgement *self) {
    tl_comparison *comparison = self->comparison;
    bool is_bounded = is_change_ruled_out(self);
    if (comparison->reason == TL_REASON_MOVED) {
        if (is_bounded && self->total_decides && comparison->merged) comparison->verdict = TL_UNCHANGED;
    } else if (comparison->reason == TL_REASON_NOISE) {
        if (is_bounded && !has_changed_row(comparison))
            conclude(comparison, TL_UNCHANGED, TL_REASON_BOUNDED);
        else if (self->study.stackless)
            comparison->reason = TL_REASON_NO_STACKS;
        else if (tl_is_change(comparison->whole.verdict))
            comparison->reason = TL_REASON_UNEXPLAINED;
        else if (tl_recording_count(&self->study.measurements->design) == TL_SIDES)
            comparison->reason = TL_REASON_ONE_RECORDING;
    }
    // Rows are judged at an error rate of their own, and claim nothing that the verdict could not show.
    if (comparison->reason != TL_REASON_MOVED) tl_withhold_row_verdicts(comparison);
}

static void call_identical(tl_comparison *comparison) {
    conclude(comparison, TL_UNCHANGED, TL_REASON_IDENTICAL);
    comparison->whole.verdict = TL_UNCHANGED;
    TL_EACH(tl_comparison_row, row, &comparison->rows) row->own.verdict = TL_UNCHANGED;
}

bool tl_judge(tl_arena *arena, tl_arena *scratch, tl_measurements *measurements, const tl_criteria *criteria,
              tl_comparison *comparison) {
    judgement self = {.arena = arena,
                      .study = {.arena = scratch,
                                .measurements = measurements,
                                .criteria = criteria,
                                .rows = &comparison->rows},
                      .comparison = comparison};
    comparison->normalization = criteria->normalization;
    comparison->design = criteria->design;
    comparison->threshold = criteria->threshold;
    comparison->min_cost = criteria->min_cost;
    comparison->confidence = 1 - TL_ERROR_RATE;
    comparison->machine_slowdown = NAN;
    tl_set_divisors(measurements, criteria);
    if (!tl_begin_study(&self.study)) return false;
    choose_tests(&self);
    if (!allow_for_speed(&self)) return false;
    if (self.study.is_relative) tl_weigh_reference(&self.study);
    tl_find_missing_stacks(&self.study);
    measure_total(&self);
    if (!select_changes(&self)) return false;
    look_for_change(&self);
    if (!describe_parts(&self)) return false;
    if (measurements->has_stride) check_stride(&self);
    if (!comparison->rows.count)
        conclude(comparison, TL_INCONCLUSIVE, TL_REASON_EMPTY);
    else if (are_identical(&self.study) && comparison->whole.change == 0)
        call_identical(comparison);
    else if (!tl_is_change(comparison->verdict))
        explain_no_change(&self);
    tl_rank_tables(comparison);
    return true;
}

static void decide_by_total(tl_comparison *comparison, tl_verdict verdict) {
    for (size_t i = 0; i < comparison->totals.count && comparison->verdict != verdict; i++) {
        if (comparison->totals.items[i].change.verdict != verdict) continue;
        comparison->deciding_total = i;
        comparison->culprit = (tl_culprit){0};
        conclude(comparison, verdict, TL_REASON_OTHER_TOTAL);
    }
}

// Any total that regressed is a regression. One that improved counts once the first is known to be no worse.
void tl_weigh_further_totals(tl_comparison *comparison, const tl_culprit *culprit) {
    decide_by_total(comparison, TL_REGRESSED);
    if (comparison->verdict == TL_UNCHANGED) decide_by_total(comparison, TL_IMPROVED);
    TL_EACH(const tl_further_total, total, &comparison->totals) {
        if (comparison->verdict == TL_UNCHANGED && tl_suggests_change(&total->change, comparison->threshold))
            conclude(comparison, TL_INCONCLUSIVE, TL_REASON_NOISE);
    }
    if (!comparison->culprit.name && culprit->name &&
        comparison->verdict == (culprit->change.cost > 0 ? TL_REGRESSED : TL_IMPROVED))
        comparison->culprit = *culprit;
}
