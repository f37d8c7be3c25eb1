#include "analyzer/compare/stopping.h"

#include <math.h>

enum {
    PAIRS_AT_FIRST_LOOK = 5,
    MOST_PAIRS = 200,    // A quick program would fill the disk within the budget.
    PAIRS_IN_RESERVE = 2 // The next pair may be slower than the mean.
};

static bool has_time_for_more(const tl_stopping_rule *rule, size_t pairs, int64_t now) {
    double pair = (double)now / (double)pairs;
    double look = rule->pairs_at_look ? (double)rule->length_of_look / (double)rule->pairs_at_look : 0;
    return pairs < MOST_PAIRS &&
           (double)now + PAIRS_IN_RESERVE * pair + (double)(pairs + 1) * look <= (double)rule->budget;
}

// The part of the budget that is used.
static double progress(const tl_stopping_rule *rule, size_t pairs, int64_t now) {
    return fmax((double)now / (double)rule->budget, (double)pairs / MOST_PAIRS);
}

// Early looks come when the pairs have doubled, and only in the first half of the budget, which keeps half of
// the error rate for the last.
tl_look tl_plan_look(const tl_stopping_rule *rule, size_t pairs, int64_t now) {
    double spent = progress(rule, rule->pairs_at_look, rule->time_of_look), left = 1 - spent;
    if (!has_time_for_more(rule, pairs, now)) return (tl_look){true, true, left};
    if (pairs < TL_MAX(2 * rule->pairs_at_look, PAIRS_AT_FIRST_LOOK) || progress(rule, pairs, now) > 0.5)
        return (tl_look){false, false, left};
    return (tl_look){true, false, progress(rule, pairs, now) - spent};
}

void tl_note_look(tl_stopping_rule *rule, size_t pairs, int64_t began, int64_t ended) {
    *rule = (tl_stopping_rule){rule->budget, pairs, began, ended - began};
}
