// A launched program spends its time on getting ready. Every program compiles and loads, so that is a note.
// Standing still before most of its code has first run is a problem.
#include "analyzer/findings/rule.h"
#include "dotnet/jobs.h"

#include <string.h>

enum {
    LEAST_DELAY = 500 * TL_NS_PER_MS,
    FEWEST_LATER_METHODS = 10, // A program that has finished compiles a few more as it exits.
    SLACK_PART = 4
};
static const double NOTE_SHARE = 0.3;

// The JIT profiles hot code whether or not it was precompiled, so the remedy would not save that time.
static bool is_preparation(const tl_function *function) {
    if (strcmp(function->name, TL_JIT_PROFILING_FRAME) == 0) return false;
    return function->category == TL_CATEGORY_JIT || function->category == TL_CATEGORY_LOADER;
}

// Compiling and loading took `amount` of the `whole` CPU time.
static bool check_preparation(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    if (tl_earlier_finding(rule, TL_FINDING_REPEATED_COMPILATION)) return true;
    int64_t time = 0;
    TL_EACH_SAMPLE(sample, evidence->cpu) {
        if (is_preparation(
                tl_function_of(evidence->cpu, tl_profile_stack(evidence->cpu, sample->stack).frames[0])))
            time = tl_add_saturating(time, tl_sample_weight(evidence->cpu, sample));
    }
    if (time < LEAST_DELAY || tl_ratio(time, evidence->cpu_time) < NOTE_SHARE) return true;
    return tl_add_finding(
        rule,
        (tl_finding){.cost = tl_share_of_time(evidence, time), .amount = time, .whole = evidence->cpu_time});
}

static bool has_own_caller(const tl_profile *waits, tl_stack stack) {
    size_t own_frames = 0;
    for (uint32_t i = 0; i < stack.depth; i++)
        own_frames += tl_frame_is_own(waits, &waits->frames.items[stack.frames[i]]);
    return own_frames > 1;
}

// A wait in Main itself is in plain sight, and is how many programs idle, so it does not count.
static tl_time_span span_of_waits(const tl_profile *waits, const tl_wait_site *site) {
    tl_time_span span = {INT64_MAX, 0};
    TL_EACH_SAMPLE(sample, waits) {
        tl_finding_place place = tl_place_of_stack(waits, sample->stack);
        if (place.line != site->line || strcmp(place.function, site->function) != 0) continue;
        if (!has_own_caller(waits, tl_profile_stack(waits, sample->stack))) continue;
        int64_t start = waits->times.items[sample->first];
        span = (tl_time_span){TL_MIN(span.start, start),
                              tl_add_saturating(start, tl_sample_weight(waits, sample))};
    }
    return span;
}

static int64_t cpu_time_in(const tl_profile *cpu, tl_time_span span) {
    int64_t time = 0;
    TL_EACH_SAMPLE(sample, cpu) {
        if (cpu->times.items[sample->first] < span.end &&
            cpu->times.items[sample->first + sample->count - 1] >= span.start)
            time = tl_add_saturating(time, tl_sample_weight(cpu, sample));
    }
    return time;
}

static bool is_mostly_compiled_after(const tl_trace *trace, int64_t time) {
    size_t later = 0;
    TL_EACH(const tl_compilation, compilation, &trace->compilations) later += compilation->start >= time;
    return later >= FEWEST_LATER_METHODS && later > trace->compilations.count / 2;
}

// It stood still for `amount` in the call `subject`.
static bool check_wait(tl_rule *rule, const tl_wait_site *site) {
    const tl_evidence *evidence = rule->evidence;
    const tl_trace *trace = evidence->traces.items[0];
    if (!site->file || site->is_for_runtime || site->time < LEAST_DELAY ||
        !is_mostly_compiled_after(trace, site->time))
        return true;
    const tl_profile *waits = tl_profile_for(evidence, TL_METRIC_WAIT);
    if (!waits) return false;
    tl_time_span span = span_of_waits(waits, site);
    int64_t slack = site->time / SLACK_PART;
    bool is_one_wait = span.end > span.start && span.end - span.start - slack < site->time;
    if (!is_one_wait || cpu_time_in(evidence->cpu, span) > slack ||
        !is_mostly_compiled_after(trace, span.end))
        return true;
    return tl_add_finding(rule, (tl_finding){.is_problem = true,
                                             .cost = tl_share_of_time(evidence, site->time),
                                             .place = tl_place_of_wait(site),
                                             .amount = site->time,
                                             .subject = site->call});
}

bool tl_check_slow_start(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    if (!evidence->was_launched) return true;
    for (size_t i = 0; evidence->traces.count == 1 && i < evidence->waiting.site_count; i++)
        if (!check_wait(rule, &evidence->waiting.sites[i])) return false;
    return check_preparation(rule);
}
