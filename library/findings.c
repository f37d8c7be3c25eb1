#include "library/findings.h"

#include "analyzer/findings/findings.h"
#include "analyzer/profile/totals.h"
#include "base/saturate.h"
#include "base/units.h"
#include "library/catalogue_state.h"
#include "library/ending.h"
#include "library/gc.h"
#include "library/leaks.h"
#include "library/process_samples.h"
#include "library/profiles.h"
#include "library/requests.h"
#include "library/snapshots.h"
#include "library/waiting.h"

typedef struct {
    tl_catalogue *catalogue;
    tl_arena *scratch;
    const tl_trace_set *set;
    tl_known_results known;
    const tl_profile *profiles[TL_TRACE_METRIC_COUNT];
    tl_evidence evidence;
} gathering;

// Another metric's warnings repeat those of CPU time with other figures, and no finding rests on how
// allocation ticks are split.
static void drop_repeated_warnings(tl_diag *diag, size_t first) {
    size_t count = diag->warning_count;
    diag->warning_count = first;
    for (size_t i = first; i < count; i++) {
        const char *code = diag->warnings[i].code;
        if (!tl_has_warning(diag, code) && strcmp(code, "ALLOCATION_TICKS") != 0)
            diag->warnings[diag->warning_count++] = diag->warnings[i];
    }
}

static const tl_profile *build_profile(void *context, tl_metric metric) {
    gathering *self = context;
    if (self->profiles[metric]) return self->profiles[metric];
    tl_profile_request request = {.metric = metric,
                                  .metric_is_given = true,
                                  .metric_is_optional = true,
                                  .with_waiting = true,
                                  .filter = TL_NO_FILTER};
    tl_diag *diag = self->scratch->diag;
    size_t warnings = diag->warning_count;
    tl_profile *profile = TL_NEW(self->scratch, tl_profile, 1);
    bool ok = profile && tl_build_profile(self->catalogue, self->scratch, self->set, &request, profile);
    if (metric != TL_METRIC_CPU) drop_repeated_warnings(diag, warnings);
    return self->profiles[metric] = ok ? profile : NULL;
}

static bool gather_leaks(gathering *self, tl_arena *arena, tl_explanation *explanation) {
    if (self->known.leaks) {
        self->evidence.leaks = *self->known.leaks;
        explanation->snapshots = self->known.leaks->whole_snapshots;
        return true;
    }
    if (!tl_list_snapshots(self->catalogue)) return false;
    explanation->snapshots = tl_snapshot_count(self->catalogue);
    if (explanation->snapshots < 2) return true;
    tl_leak_result *leaks = TL_NEW(arena, tl_leak_result, 1);
    if (!leaks || !tl_query_leaks(self->catalogue, arena,
                                  &(tl_leak_request){.min_growth = TL_DEFAULT_MIN_GROWTH}, leaks))
        return false;
    self->evidence.leaks = leaks->report;
    return true;
}

static bool has_activity(const tl_trace *trace) {
    return trace->samples || trace->gc.recorded || trace->exceptions.count || trace->lock_waits.count ||
           trace->allocations.count || trace->compilations.count || trace->requests.requests.count;
}

// A capture that only lends its names or its samples to a longer one covers the same time again.
static bool is_of_program(const tl_trace_array *traces, const tl_trace *trace) {
    if (trace->is_sample_file) return trace->kernel != NULL;
    if (trace->is_snapshot || (trace->has_heap_walk && !trace->samples)) return false;
    TL_EACH(tl_trace *const, other, traces) {
        bool is_main = has_activity(*other) || (*other)->capture.duration_ns > trace->capture.duration_ns;
        if (is_main && !(*other)->is_snapshot && !(*other)->is_sample_file &&
            tl_same_process(&(*other)->capture, &trace->capture))
            return has_activity(trace);
    }
    return true;
}

static bool gather_traces(gathering *self) {
    tl_evidence *evidence = &self->evidence;
    if (!(self->set = tl_query_traces(self->catalogue, TL_EXPLAIN_DETAILS))) return false;
    TL_EACH(tl_trace *const, trace, &self->set->traces) {
        if (!is_of_program(&self->set->traces, *trace)) continue;
        evidence->duration = tl_add_saturating(evidence->duration, (*trace)->capture.duration_ns);
        if (!TL_PUSH(self->scratch, &evidence->traces, *trace)) return false;
    }
    if (!(evidence->cpu = build_profile(self, TL_METRIC_CPU))) return false;
    evidence->cpu_time = tl_whole_amount(evidence->cpu).weight;
    return true;
}

static bool gather_waits(gathering *self) {
    const tl_profile *cpu = self->evidence.cpu;
    const tl_waiting *waiting =
        cpu->waiting ? cpu->waiting : tl_waiting_beside(self->scratch, self->set, cpu);
    if (waiting) self->evidence.waiting = *waiting;
    if (!cpu->parts.count && !tl_waiting_of(self->scratch, self->set, cpu, &self->evidence.waiting))
        return false;
    return tl_ok(self->scratch->diag) &&
           tl_requests_of(self->scratch, self->set, &TL_ALL_REQUESTS, &self->evidence.requests);
}

// What the query would warn of, the explanation lists as not checked.
static bool gather_collections(gathering *self) {
    tl_diag *diag = self->scratch->diag;
    size_t warnings = diag->warning_count;
    bool ok = !self->set->traces.count || tl_query_gc(self->catalogue, self->scratch, 0, &self->evidence.gc);
    diag->warning_count = warnings;
    return ok;
}

// A flight recorder's first segment lasts at least a quarter of a second.
static bool has_dropped_start(const gathering *self) {
    const tl_recording_notes *notes = &self->set->notes;
    const tl_trace_array *traces = &self->evidence.traces;
    return notes->is_flight && traces->count &&
           (double)traces->items[0]->capture.start_clock_ns - (double)notes->start_clock_ns >
               TL_NS_PER_SECOND / 4.0;
}

static void gather_process(gathering *self) {
    tl_evidence *evidence = &self->evidence;
    const tl_recording_notes *notes = &self->set->notes;
    evidence->process_samples = tl_only_process_samples(self->catalogue);
    if (!tl_total_process_usage(self->catalogue, &evidence->usage)) evidence->usage = (tl_process_usage){0};
    evidence->was_launched = (notes->has_exit_code || notes->has_exit_signal) && !has_dropped_start(self);
    evidence->ran_to_exit = notes->ran_to_exit;
}

static bool gather_ending(gathering *self, tl_arena *arena) {
    tl_ending *ending = TL_NEW(arena, tl_ending, 1);
    self->evidence.ending = ending;
    return ending && tl_find_ending(self->catalogue, arena, self->set, self->evidence.cpu, ending);
}

static void list_gaps(const gathering *self, tl_explanation *explanation) {
    const tl_evidence *evidence = &self->evidence;
    bool has_events = self->set->notes.has_cpu, has_allocations = self->set->notes.has_allocations;
    TL_EACH(tl_trace *const, trace, &evidence->traces) {
        has_events |= (*trace)->gc.recorded;
        has_allocations |= (*trace)->allocations.count > 0;
    }
    explanation->duration = evidence->duration;
    explanation->lacks[TL_LACKS_SAMPLES] = !evidence->cpu->parts.count;
    explanation->lacks[TL_LACKS_EVENTS] = !has_events;
    explanation->lacks[TL_LACKS_WAITS] = !evidence->waiting.has_waits;
    explanation->lacks[TL_LACKS_REQUESTS] = !evidence->requests.endpoints.count;
    explanation->lacks[TL_LACKS_ALLOCATIONS] = !has_allocations;
    explanation->lacks[TL_LACKS_SNAPSHOTS] = evidence->leaks.whole_snapshots < 2;
    explanation->lacks[TL_LACKS_PROCESS] = !evidence->usage.duration_ns;
    explanation->lacks[TL_LACKS_LOCK_EVENTS] = self->set->notes.warnings[TL_KEPT_LOCK_EVENTS_OFF];
    explanation->lacks[TL_LACKS_EXCEPTION_EVENTS] = self->set->notes.warnings[TL_KEPT_EXCEPTION_EVENTS_OFF];
}

bool tl_query_findings(tl_catalogue *catalogue, tl_arena *arena, tl_known_results known,
                       tl_explanation *explanation) {
    *explanation = (tl_explanation){0};
    tl_arena scratch = tl_arena_new(tl_catalogue_diag(catalogue));
    gathering self = {catalogue, &scratch, .known = known, .profiles[TL_METRIC_CPU] = known.cpu,
                      .evidence = {.build_profile = build_profile, .context = &self}};
    bool ok = gather_leaks(&self, arena, explanation) && gather_traces(&self) && gather_waits(&self) &&
              gather_collections(&self) && gather_ending(&self, arena);
    if (ok) {
        gather_process(&self);
        list_gaps(&self, explanation);
        if (self.set->notes.trigger) explanation->trigger = tl_copy_string(arena, self.set->notes.trigger);
        ok = tl_apply_rules(arena, &self.evidence, explanation);
    }
    tl_arena_free(&scratch);
    return ok;
}

bool tl_check_findings_gate(const tl_catalogue *catalogue, const tl_explanation *explanation, bool on_notes,
                            bool *tripped) {
    const bool *lacks = explanation->lacks;
    *tripped = on_notes ? explanation->findings.count > 0 : tl_problem_count(explanation) > 0;
    return *tripped || !(lacks[TL_LACKS_SAMPLES] && lacks[TL_LACKS_EVENTS] && lacks[TL_LACKS_SNAPSHOTS]) ||
           TL_FAIL(tl_catalogue_diag(catalogue), nothing_to_check, tl_catalogue_name(catalogue));
}
