// Threads queue for a lock. A few long waits are usually for something that is made once, and in a parallel
// program the waits must be large beside the work.
#include "analyzer/findings/rule.h"

enum {
    MOST_PLACES = 2,
    FEWEST_WAITS = 10,
    LEAST_TIME = 100 * TL_NS_PER_MS
};
static const double NOTE_SHARE = 0.05, PROBLEM_SHARE = 0.25;

static bool is_notable(const tl_evidence *evidence, int64_t time) {
    return time >= LEAST_TIME && tl_share_of_time(evidence, time) >= NOTE_SHARE;
}

// On a crowded machine a lock's holder often loses its core, and then any lock has long waits.
static bool is_for_want_of_cores(const tl_evidence *evidence, int64_t time) {
    return tl_ratio(time, evidence->waiting.ready) < PROBLEM_SHARE && evidence->waiting.ready > 0;
}

static int64_t total_wait(const tl_evidence *evidence) {
    int64_t time = 0;
    TL_EACH(tl_trace *const, trace, &evidence->traces) {
        TL_EACH(const tl_lock_wait, wait, &(*trace)->lock_waits)
            time = tl_add_saturating(time, wait->end - wait->start);
    }
    return time;
}

// There were `count` waits, which add up to `amount`.
bool tl_check_lock_contention(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    tl_charged_places places;
    if (!is_notable(evidence, total_wait(evidence))) return true;
    if (!tl_charge_places(rule->scratch, tl_profile_for(evidence, TL_METRIC_CONTENTION),
                          (tl_sample_choice){0}, &places))
        return false;
    for (size_t i = 0; i < TL_MIN(places.rows.count, MOST_PLACES); i++) {
        const tl_charged_place *row = &places.rows.items[i];
        bool is_large =
            tl_ratio(row->weight, TL_MAX(evidence->duration, evidence->cpu_time)) >= PROBLEM_SHARE &&
            !is_for_want_of_cores(evidence, row->weight);
        tl_finding finding = {.is_problem = is_large && row->count >= FEWEST_WAITS,
                              .cost = tl_share_of_time(evidence, row->weight),
                              .place = row->place,
                              .amount = row->weight,
                              .count = row->count};
        if (is_notable(evidence, row->weight) && !tl_add_finding(rule, finding)) return false;
    }
    return true;
}
