// The program did not end by itself.
#include "analyzer/findings/rule.h"

static const double COST = 3;

bool tl_check_crash(tl_rule *rule) {
    const tl_ending *ending = rule->evidence->ending;
    if (!ending->process.is_crash) return true;
    const tl_fatal_exception *exception = &ending->exception;
    tl_finding finding = {.is_problem = true, .cost = COST, .ending = ending};
    const tl_process_samples *samples = &rule->evidence->process_samples;
    if (samples->count) finding.amount = TL_LAST(samples).resident_bytes;
    if (exception->frames.count) {
        const tl_event_frame *frame = &exception->frames.items[exception->place];
        finding.place = (tl_finding_place){frame->function, frame->display, frame->line ? frame->file : NULL,
                                           frame->line};
    }
    return tl_add_finding(rule, finding);
}
