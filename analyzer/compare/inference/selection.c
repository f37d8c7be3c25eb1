#include "analyzer/compare/inference/selection.h"

#include "analyzer/compare/inference/call_sites.h"
#include "analyzer/compare/inference/marking.h"
#include "analyzer/compare/inference/missing_stacks.h"

#include <math.h>

// Getting the direction wrong is worse than a false alarm.
static const double DIRECTION_ALPHA = 0.01;

enum {
    MOST_STEPS = 8, // It bounds the work.
    OWN_CALLS = TL_PART_KINDS,
    FAMILIES
};

typedef struct {
    tl_program_part part;
    double alpha;
} candidate;

typedef TL_ARRAY(candidate) candidate_array;

typedef struct {
    tl_program_part part;
    tl_sums sums; // What is still unexplained of it.
    tl_estimate estimate;
} finding;

static int family_of(const tl_study *study, tl_program_part part) {
    bool is_own_call = part.kind == TL_PART_CALL &&
                       study->measurements->merged->functions.items[part.id].category == TL_CATEGORY_OWN;
    return is_own_call ? OWN_CALLS : (int)part.kind;
}

// Large parts need the most help to show a change. A call or module that is nearly all is merely the total.
static double size_of(const tl_study *study, tl_program_part part) {
    if (part.kind == TL_PART_ROW &&
        (!study->measurements->rows_decide || study->rows->items[part.id].is_unreliable))
        return 0;
    double share = tl_share_of(study, tl_sums_of(study, part));
    return part.kind == TL_PART_CALL || part.kind == TL_PART_MODULE ? share * (1 - share) : share;
}

// Weighted Bonferroni. The user's own calls are few and the likeliest to change, so they get as much of
// `alpha` as the other families together.
static void share_alpha(const tl_study *study, double alpha, const double sizes[FAMILIES],
                        candidate_array *candidates) {
    double others = 0;
    for (int family = 0; family < OWN_CALLS; family++) others += sizes[family] > 0;
    double own_alpha = sizes[OWN_CALLS] > 0 ? alpha / 2 : 0;
    TL_EACH(candidate, one, candidates) {
        int family = family_of(study, one->part);
        one->alpha *= (family == OWN_CALLS ? own_alpha : (alpha - own_alpha) / others) / sizes[family];
    }
}

static bool list_candidates(const tl_study *study, double alpha, candidate_array *candidates) {
    double sizes[FAMILIES] = {0};
    for (tl_part_kind kind = 0; kind < TL_PART_KINDS; kind++) {
        for (tl_program_part part = {kind, 0}; part.id < study->counts[kind]; part.id++) {
            double size = size_of(study, part);
            if (size <= 0) continue;
            sizes[family_of(study, part)] += size;
            if (!TL_PUSH(study->arena, candidates, (candidate){part, size})) return false;
        }
    }
    share_alpha(study, alpha, sizes, candidates);
    return true;
}

static bool examine(const tl_study *study, tl_program_part part, double alpha, finding *found) {
    *found = (finding){.part = part, .sums = tl_unexplained(tl_sums_of(study, part))};
    if (study->is_relative && !tl_has_rest(study, &found->sums)) return false;
    found->estimate = tl_estimate_part(study, &found->sums);
    return tl_stands_out(study, &found->estimate, alpha) && !tl_may_be_missing_stacks(study, &found->sums);
}

static double size_of_change(const finding *found) {
    return fabs(tl_cost_of(&found->estimate));
}

static bool find_clearest(const tl_study *study, const candidate_array *candidates, finding *best) {
    bool any = false;
    TL_EACH(const candidate, one, candidates) {
        finding found;
        if (!examine(study, one->part, one->alpha, &found)) continue;
        int order = any ? TL_COMPARE(tl_t_squared(&found.estimate), tl_t_squared(&best->estimate)) : 1;
        if (order > 0 || (!order && size_of_change(&found) > size_of_change(best))) *best = found;
        any = true;
    }
    return any;
}

static double weight_in_reference(const tl_study *study, const tl_sums *sums) {
    const tl_design *design = &study->measurements->design;
    return tl_side_sum(design, sums->in_reference, TL_BASE) +
           tl_side_sum(design, sums->in_reference, TL_NEW_SIDE);
}

// The part that seems to have moved furthest the other way, of those that are most of the chosen one's rest.
// A smaller one could not have made it stand out.
static bool find_rival(const tl_study *study, const candidate_array *candidates, const finding *chosen,
                       finding *rival) {
    bool any = false;
    double rest = weight_in_reference(study, &study->whole) - weight_in_reference(study, &chosen->sums);
    TL_EACH(const candidate, one, candidates) {
        finding found;
        if (weight_in_reference(study, tl_sums_of(study, one->part)) < rest / 2 ||
            !examine(study, one->part, TL_ERROR_RATE, &found) ||
            tl_cost_of(&found.estimate) * tl_cost_of(&chosen->estimate) > 0)
            continue;
        if (!any || size_of_change(&found) > size_of_change(rival)) *rival = found;
        any = true;
    }
    return any;
}

// Twice the logarithm of the likelihood ratio for a change. Student's heavy tails keep a machine of another
// speed, which moves every amount, from counting for much.
static double evidence(const tl_estimate *estimate) {
    double t_squared = tl_t_squared(estimate), freedom = estimate->freedom;
    return isinf(freedom) ? t_squared : (freedom + 1) * log1p(t_squared / freedom);
}

// Against whatever is neither of the two.
static double relative_evidence(const tl_study *study, const finding *found, const finding *other) {
    tl_estimate estimate = tl_estimate_against_rest(study, &found->sums, &other->sums);
    return tl_cost_of(&estimate) * tl_cost_of(&found->estimate) > 0 ? evidence(&estimate) : 0;
}

static double absolute_evidence(const tl_study *study, const finding *found) {
    tl_estimate estimate = tl_estimate_amount(study, &found->sums);
    return evidence(&estimate);
}

// When one part's share rises, another's falls. Chooses which of them changed; false if that is a close call.
static bool settle_direction(const tl_study *study, const candidate_array *candidates, finding *chosen) {
    finding rival;
    if (!study->is_relative || !find_rival(study, candidates, chosen, &rival)) return true;
    double decisive = tl_square(tl_t_critical(DIRECTION_ALPHA, INFINITY));
    double own = relative_evidence(study, chosen, &rival), other = relative_evidence(study, &rival, chosen);
    if (fmin(own, other) > decisive) return true; // Both changed.
    bool is_clear = fmax(own, other) > decisive;
    // Amounts mislead where the recordings have a fixed length, so they only break a tie.
    double lead =
        own - other + (is_clear ? 0 : absolute_evidence(study, chosen) - absolute_evidence(study, &rival));
    if (lead < 0) *chosen = rival;
    return is_clear || fabs(lead) > decisive;
}

// Time that moved may have landed where it is less clear. So a function that halved or doubled is marked too,
// at an error rate that is not shared.
static bool is_further_change(const tl_study *study, const candidate *one) {
    finding found;
    if (examine(study, one->part, one->alpha, &found)) return true;
    const double *amounts = found.estimate.amounts;
    return examine(study, one->part, 2 * TL_ERROR_RATE, &found) &&
           fmax(amounts[TL_BASE], amounts[TL_NEW_SIDE]) > 2 * fmin(amounts[TL_BASE], amounts[TL_NEW_SIDE]);
}

// Functions do not overlap, and nor do rows, so any number of them are marked in one step.
static bool mark_further_changes(tl_study *study, const candidate_array *candidates, tl_part_kind kind) {
    bool *is_changed = TL_NEW(study->arena, bool, study->counts[kind]);
    if (!is_changed) return false;
    TL_EACH(const candidate, one, candidates) {
        if (one->part.kind == kind) is_changed[one->part.id] = is_further_change(study, one);
    }
    TL_EACH(tl_observation, seen, &study->measurements->observations)
        seen->is_changed |= is_changed[kind == TL_PART_ROW ? seen->row : tl_innermost_function(study, seen)];
    tl_sum_parts(study);
    return true;
}

// A call that is made from more lines than before, or from fewer, was edited. That is no matter of chance, so
// it is tested alone and in the one direction.
static bool select_edited_call(tl_study *study, tl_selection *selection) {
    const int *signs = tl_compare_call_sites(study);
    double alpha = tl_one_sided_alpha(study);
    finding best = {0}, found;
    for (uint32_t id = 0; signs && id < study->counts[TL_PART_CALL]; id++) {
        if (signs[id] && examine(study, (tl_program_part){TL_PART_CALL, id}, alpha, &found) &&
            tl_cost_of(&found.estimate) * signs[id] > size_of_change(&best))
            best = found;
    }
    if (!signs || size_of_change(&best) == 0) return signs;
    selection->found = selection->is_edited = true;
    return tl_mark_with_caller(study, best.part);
}

bool tl_select_changes(tl_study *study, double alpha, tl_selection *selection) {
    candidate_array candidates = {0};
    *selection = (tl_selection){0};
    if (!list_candidates(study, alpha, &candidates) || !tl_new_sums(study, &selection->changed) ||
        !select_edited_call(study, selection))
        return false;
    finding chosen;
    for (int step = 0; step < MOST_STEPS && find_clearest(study, &candidates, &chosen); step++) {
        bool is_clear = settle_direction(study, &candidates, &chosen);
        if (!is_clear && selection->found) break;
        selection->found = true;
        selection->is_ambiguous = !is_clear;
        if (!tl_mark_with_caller(study, chosen.part)) return false;
    }
    tl_part_kind kind = study->measurements->rows_decide ? TL_PART_ROW : TL_PART_FUNCTION;
    if (selection->found && !mark_further_changes(study, &candidates, kind)) return false;
    TL_EACH(const tl_observation, seen, &study->measurements->observations) {
        if (seen->is_changed) tl_add_to_sums(study, seen, &selection->changed);
    }
    return true;
}
