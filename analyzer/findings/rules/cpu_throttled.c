// A CPU limit stops the program. A short burst, as at the start, runs into any limit.
#include "analyzer/findings/rule.h"

enum {
    LEAST_TIME = 500 * TL_NS_PER_MS // Five of the kernel's usual periods.
};
static const double NOTE_SHARE = 0.05, PROBLEM_SHARE = 0.25;

// It was held back for `amount` of the time `whole`. `count` is the limit in millicores, or negative.
bool tl_check_cpu_throttled(tl_rule *rule) {
    const tl_process_usage *usage = &rule->evidence->usage;
    const tl_process_samples *samples = &rule->evidence->process_samples;
    double share = TL_MIN(tl_ratio(usage->throttled_ns, usage->duration_ns), 1);
    if (share < NOTE_SHARE) return true;
    return tl_add_finding(
        rule, (tl_finding){.is_problem = share >= PROBLEM_SHARE && usage->throttled_ns >= LEAST_TIME,
                           .cost = share,
                           .amount = usage->throttled_ns,
                           .whole = usage->duration_ns,
                           .count = samples->count ? TL_LAST(samples).cpu_limit_millicores : -1});
}
