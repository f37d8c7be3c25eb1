#include "analyzer/compare/inference/culprit.h"

#include "analyzer/compare/inference/marking.h"
#include "analyzer/compare/inference/missing_stacks.h"
#include "analyzer/compare/lines.h"

#include <math.h>

static const double LEAST_EXPLAINED = 1.0 / 3;
// The user's code, and the line that calls it, are what the user can change. They win a near tie.
static const double PREFERENCE = 1.25;

// Pearson's chi-squared for two counts, signed by whether they moved as `cost` did. Widening a part raises it
// only if what is added changed too, so it is highest for the narrowest part that holds the change.
static double fit(const double amounts[TL_SIDES], double cost) {
    double change = (amounts[TL_NEW_SIDE] - amounts[TL_BASE]) * copysign(1, cost);
    return change > 0 ? change * change / (amounts[TL_BASE] + amounts[TL_NEW_SIDE]) : 0;
}

static bool is_partly_marked(const tl_study *study, const tl_sums *sums) {
    tl_sums unexplained = tl_unexplained(sums);
    return tl_share_of(study, sums) - tl_share_of(study, &unexplained) > study->criteria->min_cost / 2;
}

// Where the whole program clearly changed, a part that only went along is not to blame.
static bool differs_from_rest(const tl_study *study, const tl_sums *sums, double cost) {
    if (!study->is_relative || !tl_has_rest(study, sums)) return true;
    tl_estimate relative = tl_estimate_against_rest(study, sums, NULL);
    tl_estimate amount = tl_estimate_amount(study, sums), total = tl_estimate_amount(study, &study->whole);
    return tl_is_significant(&relative, TL_ERROR_RATE) || !tl_is_significant(&total, TL_ERROR_RATE) ||
           fit(amount.amounts, cost) > fit(total.amounts, cost);
}

static double score_of(const tl_study *study, tl_program_part part, double cost) {
    const tl_sums *sums = tl_sums_of(study, part);
    // A call or module that is the whole program explains nothing.
    if (study->is_relative && part.kind != TL_PART_FUNCTION && tl_is_nearly_all(study, sums)) return 0;
    if (is_partly_marked(study, &study->whole) && !is_partly_marked(study, sums)) return 0;
    if (tl_may_be_missing_stacks(study, sums)) return 0;
    tl_estimate estimate = tl_estimate_part(study, sums);
    if (tl_cost_of(&estimate) / cost < LEAST_EXPLAINED || !tl_is_significant(&estimate, TL_ERROR_RATE))
        return 0;
    if (!differs_from_rest(study, sums, cost)) return 0;
    // It gets credit for more than the cost only where that is more than noise.
    tl_sums unexplained = tl_unexplained(sums);
    tl_estimate remainder = tl_estimate_part(study, &unexplained);
    if (tl_cost_of(&estimate) / cost > 1 && !tl_is_significant(&remainder, TL_ERROR_RATE))
        estimate.amounts[TL_NEW_SIDE] = estimate.amounts[TL_BASE] + cost;
    bool is_own = part.kind != TL_PART_MODULE &&
                  study->measurements->merged->functions.items[part.id].category == TL_CATEGORY_OWN;
    return fit(estimate.amounts, cost) * (is_own ? PREFERENCE : 1);
}

bool tl_find_culprit(const tl_study *study, double cost, tl_program_part *culprit) {
    double best = 0;
    for (tl_part_kind kind = 0; kind < TL_PART_ROW; kind++) {
        for (tl_program_part part = {kind, 0}; part.id < study->counts[kind]; part.id++) {
            double score = score_of(study, part, cost);
            if (score <= best || tl_has_only_moved(study, part)) continue;
            best = score;
            *culprit = part;
        }
    }
    return best > 0;
}

// The user's innermost frame above the part's outermost one, or with `inside` that one itself.
static const tl_frame *own_frame(const tl_study *study, tl_program_part part, const tl_observation *seen,
                                 bool inside) {
    const tl_profile *merged = study->measurements->merged;
    tl_stack stack = tl_profile_stack(merged, seen->stack);
    const tl_frame *caller = NULL;
    for (uint32_t level = stack.depth; level-- > 0;) {
        const tl_frame *frame = &merged->frames.items[stack.frames[level]];
        bool is_usable = tl_frame_is_own(merged, frame) && !frame->approximate;
        if (tl_is_frame_of(study, part, frame->function, level))
            return !inside ? caller : is_usable ? frame : NULL;
        if (tl_frame_is_own(merged, frame)) caller = is_usable ? frame : NULL;
    }
    return NULL;
}

// `scales` put both sides' amounts on the base side's scale.
static bool gather_lines(const tl_study *study, tl_program_part part, bool inside,
                         const double scales[TL_SIDES], tl_line_list lines[TL_SIDES]) {
    TL_EACH(const tl_observation, seen, &study->measurements->observations) {
        const tl_frame *frame = own_frame(study, part, seen, inside);
        if (!frame) continue;
        int side = tl_side_of(&study->measurements->design, seen->recording);
        tl_line line = {.function = frame->function, .number = frame->line, .file = frame->file};
        if (tl_add_line(study->arena, &lines[side], line, seen->amount * scales[side]) == TL_NONE)
            return false;
    }
    return true;
}

// Keeps the line that fits better than `*best`. One that is gone is named as the base side has it.
static void choose_line(const tl_line_list lines[TL_SIDES], double cost, double *best, tl_culprit *culprit) {
    for (int side = TL_SIDES; side-- > 0;) {
        TL_EACH(const tl_line, line, &lines[side].lines) {
            double amounts[TL_SIDES] = {0};
            amounts[side] = line->amount;
            if (line->partner != TL_NONE) amounts[!side] = lines[!side].lines.items[line->partner].amount;
            if (fit(amounts, cost) <= *best) continue;
            *best = fit(amounts, cost);
            culprit->file = line->file;
            culprit->line = line->number;
        }
    }
}

bool tl_locate_culprit(const tl_study *study, tl_program_part part, double cost, tl_culprit *culprit) {
    double scales[TL_SIDES], best = 0;
    for (int side = 0; side < TL_SIDES; side++) {
        double sum = tl_side_sum(&study->measurements->design, tl_sums_of(study, part)->amounts, side);
        scales[side] = sum > 0 ? culprit->change.amounts[side] / sum : 0;
    }
    for (int inside = 0; inside < 2; inside++) {
        tl_line_list lines[TL_SIDES] = {0};
        if (!gather_lines(study, part, inside, scales, lines) || !tl_match_lines(study->arena, lines))
            return false;
        choose_line(lines, cost, &best, culprit);
        best *= PREFERENCE;
    }
    return true;
}
