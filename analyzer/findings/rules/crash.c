// The program did not end by itself.
#include "analyzer/findings/rule.h"

enum {
    ABORT_SIGNAL = 6, // The runtime raises it for an unhandled exception.
    LAST_MOMENT = 2 * TL_NS_PER_SECOND
};
static const double COST = 3;

// The latest throw, if it came just before the recording ended.
static const tl_sample *final_throw(const tl_profile *throws) {
    if (!throws->all_samples.count) return NULL;
    const tl_sample *last = &TL_LAST(&throws->all_samples);
    const tl_part *part = &TL_LAST(&throws->parts);
    return throws->times.items[last->first] >= part->start + part->duration - LAST_MOMENT ? last : NULL;
}

// `count` is the signal, and `subject` the type that was thrown last.
bool tl_check_crash(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    if (!evidence->has_crashed) return true;
    tl_finding finding = {.is_problem = true, .cost = COST, .count = evidence->exit_signal};
    if (evidence->exit_signal && evidence->exit_signal != ABORT_SIGNAL) return tl_add_finding(rule, finding);
    const tl_profile *throws = tl_profile_for(evidence, TL_METRIC_EXCEPTIONS);
    if (!throws) return false;
    const tl_sample *last = final_throw(throws);
    if (last && tl_sample_label(throws, last) != TL_NONE) {
        finding.place = tl_place_of_stack(throws, last->stack);
        finding.subject = tl_interned_string(&throws->labels, tl_sample_label(throws, last));
    }
    return tl_add_finding(rule, finding);
}
