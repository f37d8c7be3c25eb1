// Collections keep the program stopped. One that builds large structures, as a compiler does, spends a tenth
// to a quarter of its time so, and a few pauses say more about the machine than about the program.
#include "analyzer/findings/rule.h"

enum {
    LEAST_TIME = 100 * TL_NS_PER_MS,
    FEWEST_COLLECTIONS = 10
};
static const double NOTE_SHARE = 0.1, PROBLEM_SHARE = 0.3;

static bool is_collector(const tl_function *function) {
    return function->category == TL_CATEGORY_GC;
}

static bool find_cause(tl_rule *rule, bool is_induced, tl_finding *finding) {
    tl_charged_places places;
    const tl_profile *profile =
        is_induced ? rule->evidence->cpu : tl_profile_for(rule->evidence, TL_METRIC_ALLOC);
    if (!tl_charge_places(rule->scratch, profile,
                          (tl_sample_choice){.takes_callee = is_induced ? is_collector : NULL}, &places))
        return false;
    tl_charged_place cause = tl_heaviest_own_place(&places, 0.1);
    finding->place = cause.place;
    finding->subject = is_induced ? NULL : cause.label;
    return true;
}

// `count` collections paused for `amount`, and `part` of that was in those that the program asked for.
bool tl_check_gc_pressure(tl_rule *rule) {
    const tl_gc_result *gc = &rule->evidence->gc;
    const tl_finding *churn = tl_earlier_finding(rule, TL_FINDING_LARGE_OBJECT_CHURN);
    int64_t pause = gc->summary.total_pause, induced = gc->summary.reasons[TL_GC_REASON_INDUCED].pause;
    double share = tl_share_of_time(rule->evidence, pause);
    if (share < NOTE_SHARE || pause < LEAST_TIME || (churn && churn->is_problem && churn->amount > pause / 2))
        return true;
    tl_finding finding = {.is_problem =
                              share >= PROBLEM_SHARE && gc->log.collections.count >= FEWEST_COLLECTIONS,
                          .cost = share,
                          .amount = pause,
                          .part = induced,
                          .count = (int64_t)gc->log.collections.count};
    return find_cause(rule, induced > pause / 2, &finding) && tl_add_finding(rule, finding);
}
