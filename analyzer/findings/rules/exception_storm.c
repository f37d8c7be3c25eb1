// Exceptions used for what happens all the time. Start-up and reconnecting throw some dozens.
#include "analyzer/findings/rule.h"

enum {
    NOTE_RATE = 10,
    PROBLEM_RATE = 100,
    FEWEST_FOR_NOTE = 50,
    FEWEST_FOR_PROBLEM = 200,
    USUAL_COST = 20000 // Of a throw through a few frames, in nanoseconds. It only serves to rank.
};

// `count` were thrown, and `part` of them at the place, mostly of the type `subject`.
bool tl_check_exception_storm(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    int64_t count = 0;
    TL_EACH(tl_trace *const, trace, &evidence->traces) count += (int64_t)(*trace)->exceptions.count;
    double rate = tl_per_second(evidence, count);
    if (count < FEWEST_FOR_NOTE || rate < NOTE_RATE) return true;
    tl_charged_places places;
    if (!tl_charge_places(rule->scratch, tl_profile_for(evidence, TL_METRIC_EXCEPTIONS),
                          (tl_sample_choice){0}, &places))
        return false;
    tl_charged_place most = tl_heaviest_own_place(&places, 0.1);
    if (!most.count && places.rows.count) most = places.rows.items[0];
    return tl_add_finding(rule,
                          (tl_finding){.is_problem = count >= FEWEST_FOR_PROBLEM && rate >= PROBLEM_RATE,
                                       .cost = tl_share_of_time(evidence, count * USUAL_COST),
                                       .place = most.place,
                                       .count = count,
                                       .part = most.count,
                                       .subject = most.label});
}
