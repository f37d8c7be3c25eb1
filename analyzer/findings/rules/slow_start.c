// A launched program spends its time on getting ready. Every program compiles and loads, so that is a note.
#include "analyzer/findings/rule.h"
#include "dotnet/jobs.h"

#include <string.h>

enum {
    LEAST_PREPARATION = 500 * TL_NS_PER_MS
};
static const double NOTE_SHARE = 0.3;

// The JIT profiles hot code whether or not it was precompiled, so the remedy would not save that time.
static bool is_preparation(const tl_function *function) {
    if (strcmp(function->name, TL_JIT_PROFILING_FRAME) == 0) return false;
    return function->category == TL_CATEGORY_JIT || function->category == TL_CATEGORY_LOADER;
}

// Compiling and loading took `amount` of the `whole` CPU time.
bool tl_check_slow_start(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    if (!evidence->was_launched || tl_earlier_finding(rule, TL_FINDING_REPEATED_COMPILATION)) return true;
    int64_t time = 0;
    TL_EACH_SAMPLE(sample, evidence->cpu) {
        if (is_preparation(
                tl_function_of(evidence->cpu, tl_profile_stack(evidence->cpu, sample->stack).frames[0])))
            time = tl_add_saturating(time, tl_sample_weight(evidence->cpu, sample));
    }
    if (time < LEAST_PREPARATION || tl_ratio(time, evidence->cpu_time) < NOTE_SHARE) return true;
    return tl_add_finding(
        rule,
        (tl_finding){.cost = tl_share_of_time(evidence, time), .amount = time, .whole = evidence->cpu_time});
}
