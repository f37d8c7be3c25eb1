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

static const char *type_of(const tl_profile *throws, const tl_sample *sample) {
    uint32_t label = tl_sample_label(throws, sample);
    return label == TL_NONE ? NULL : tl_interned_string(&throws->labels, label);
}

// The runtime reports a throw from a catch block at the line in the try block that failed.
static const char *handled_type(const tl_profile *throws, const tl_sample *last, tl_finding_place place) {
    if (last == throws->all_samples.items ||
        tl_sample_thread(throws, last - 1) != tl_sample_thread(throws, last))
        return NULL;
    tl_finding_place before = tl_place_of_stack(throws, last[-1].stack);
    bool is_same_line = place.line && before.line == place.line && before.function == place.function;
    return is_same_line && type_of(throws, last - 1) != type_of(throws, last) ? type_of(throws, last - 1)
                                                                              : NULL;
}

// `count` is the signal, `subject` the type that was thrown last, and `detail` the one that led to it.
bool tl_check_crash(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    if (!evidence->has_crashed) return true;
    tl_finding finding = {.is_problem = true, .cost = COST, .count = evidence->exit_signal};
    if (evidence->exit_signal && evidence->exit_signal != ABORT_SIGNAL) return tl_add_finding(rule, finding);
    const tl_profile *throws = tl_profile_for(evidence, TL_METRIC_EXCEPTIONS);
    if (!throws) return false;
    const tl_sample *last = final_throw(throws);
    if (last && (finding.subject = type_of(throws, last))) {
        finding.place = tl_place_of_stack(throws, last->stack);
        finding.detail = handled_type(throws, last, finding.place);
    }
    return tl_add_finding(rule, finding);
}
