// The program did not end by itself.
#include "analyzer/findings/rule.h"
#include "dotnet/costly_calls.h"

enum {
    LONGEST_REPORT = TL_NS_PER_SECOND // The first stack trace of a process takes a tenth of that to print.
};
static const double COST = 3;

static bool prints_stack_trace(const tl_profile *cpu, const tl_sample *sample) {
    tl_stack stack = tl_profile_stack(cpu, sample->stack);
    for (uint32_t i = 0; i < stack.depth; i++)
        if (tl_prints_stack_traces(tl_function_of(cpu, stack.frames[i])->module)) return true;
    return false;
}

// TL_NONE unless one thread alone printed a stack trace, and only from `start` on.
static uint32_t find_reporting_thread(const tl_profile *cpu, int64_t start) {
    uint32_t thread = TL_NONE;
    TL_EACH_SAMPLE(sample, cpu) {
        if (!prints_stack_trace(cpu, sample)) continue;
        bool is_another = thread != TL_NONE && thread != tl_sample_thread(cpu, sample);
        if (is_another || cpu->times.items[sample->first] < start) return TL_NONE;
        thread = tl_sample_thread(cpu, sample);
    }
    return thread;
}

// A process's first exception leaves nothing that has a name, if the runtime dies before it has sent its
// events. But the runtime prints a stack trace before it aborts, on the thread that is to blame.
static tl_finding_place last_place_before_abort(const tl_profile *cpu) {
    tl_finding_place last = {0};
    if (cpu->parts.count != 1 || !cpu->times.count) return last;
    int64_t start = TL_LAST(&cpu->times) - LONGEST_REPORT;
    uint32_t thread = find_reporting_thread(cpu, start);
    TL_EACH_SAMPLE(sample, cpu) {
        if (tl_sample_thread(cpu, sample) != thread || cpu->times.items[sample->first] < start) continue;
        tl_finding_place place = tl_place_of_stack(cpu, sample->stack);
        if (place.file) last = place;
    }
    return last;
}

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
    } else if (ending->process.signal == TL_ABORT_SIGNAL) {
        finding.place = last_place_before_abort(rule->evidence->cpu);
    }
    return tl_add_finding(rule, finding);
}
