// The process keeps growing, and its managed heap does not account for that.
#include "analyzer/findings/rule.h"
#include "dotnet/costly_calls.h"

enum {
    PERIODS = 4,
    LEAST_STEP = 8 << 20, // More than compiling takes once a program has started.
    FADED_PART = 4,
    // Until its first collection, the managed heap may grow by the budget of the youngest generation.
    LARGEST_BUDGET = 256 << 20
};

static bool allocates_natively(const tl_function *function) {
    return tl_allocates_unmanaged_memory(function->name);
}

static int64_t size_after(const tl_process_samples *samples, size_t periods) {
    const tl_process_sample *sample = samples->items, *last = &TL_LAST(samples);
    double first = (double)sample->clock_ns,
           end = first + ((double)last->clock_ns - first) * (double)periods / PERIODS;
    while (sample < last && (periods == PERIODS || (double)sample->clock_ns < end)) sample++;
    return sample->anonymous_bytes;
}

// Without collections nothing measures the managed heap, so this is the growth of the whole process. It is 0
// unless it is steady after the first period, in which the program may still be starting.
static int64_t growth_without_collections(const tl_evidence *evidence) {
    const tl_process_samples *samples = &evidence->process_samples;
    const tl_gc_log *log = &evidence->gc.log;
    if (samples->count <= PERIODS || log->collections.count || log->snapshot_collections.count) return 0;
    if (size_after(samples, 0) < 0 || size_after(samples, PERIODS) < 0) return 0;
    int64_t growth = size_after(samples, PERIODS) - size_after(samples, 0);
    for (size_t i = 1; i < PERIODS; i++) {
        int64_t step = TL_MAX(size_after(samples, i + 1), 0) - TL_MAX(size_after(samples, i), 0);
        if (step < TL_MAX(LEAST_STEP, growth / PERIODS / FADED_PART)) return 0;
    }
    return growth;
}

// It grew by `amount` in the time `whole`. `count` is 1 if the managed heap was measured and taken off.
bool tl_check_unmanaged_growth(tl_rule *rule) {
    const tl_evidence *evidence = rule->evidence;
    const tl_process_memory *memory =
        evidence->leaks.process.has_growth ? &evidence->leaks.process : &evidence->gc.process;
    tl_finding finding = {.amount = memory->unmanaged_growth, .whole = memory->growth_span, .count = 1};
    if (!memory->is_unmanaged_leak)
        finding = (tl_finding){.amount = growth_without_collections(evidence),
                               .whole = evidence->usage.duration_ns};
    if (finding.amount <= 0) return true;
    tl_charged_places places;
    if (!tl_charge_places(rule->scratch, evidence->cpu,
                          (tl_sample_choice){.takes_callee = allocates_natively}, &places))
        return false;
    finding.place = tl_heaviest_own_place(&places, 0.5).place;
    finding.is_problem = finding.count || finding.place.function || finding.amount > LARGEST_BUDGET;
    finding.cost = finding.is_problem + TL_MIN(tl_ratio(finding.amount, memory->peak_resident_bytes), 1);
    return tl_add_finding(rule, finding);
}
