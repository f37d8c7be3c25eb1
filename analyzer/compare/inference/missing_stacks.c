#include "analyzer/compare/inference/missing_stacks.h"

#include <math.h>
#include <string.h>

static tl_estimate estimate_share(const tl_study *study, const tl_sums *sums) {
    tl_series series = {.amounts = sums->amounts, .references = study->whole.amounts};
    return tl_estimate_of(&study->measurements->design, &series);
}

// Its share alone also moves when something else changes, and its amount alone when everything does.
static void check_stackless(tl_study *study, const tl_sums *sums) {
    tl_estimate share = estimate_share(study, sums), amount = tl_estimate_amount(study, sums);
    if (tl_cost_of(&share) * tl_cost_of(&amount) <= 0 || !tl_stands_out(study, &share, TL_ERROR_RATE) ||
        !tl_stands_out(study, &amount, TL_ERROR_RATE))
        return;
    study->stackless = sums;
    TL_WARN(study->arena->diag, side_lacks_stacks, tl_side_name(tl_cost_of(&share) > 0));
}

void tl_find_missing_stacks(tl_study *study) {
    if (study->criteria->design == TL_DESIGN_PAIRS) return; // One recorder made both sides.
    for (size_t id = 0; id < study->counts[TL_PART_FUNCTION] && !study->stackless; id++)
        if (strcmp(study->measurements->merged->functions.items[id].name, TL_NO_STACK_FRAME) == 0)
            check_stackless(study, &study->sums[TL_PART_FUNCTION][id]);
}

static double size_of_change(const tl_study *study, const tl_sums *sums, bool by_share) {
    tl_estimate estimate = by_share ? estimate_share(study, sums) : tl_estimate_amount(study, sums);
    return fabs(tl_cost_of(&estimate));
}

bool tl_may_be_missing_stacks(const tl_study *study, const tl_sums *sums) {
    bool by_share = study->is_relative && sums != &study->whole;
    return study->stackless &&
           size_of_change(study, study->stackless, by_share) >= size_of_change(study, sums, by_share) / 2;
}
