#include "library/report.h"

#include "analyzer/gc/merge.h"
#include "analyzer/gc/summary.h"
#include "base/saturate.h"
#include "library/findings.h"
#include "library/pprof.h"
#include "library/process_samples.h"
#include "library/report_heap.h"
#include "library/report_profiles.h"
#include "library/requests.h"
#include "library/snapshots.h"
#include "library/symbols.h"
#include "writers/html/sections/requests.h"
#include "writers/html/sections/sections.h"
#include "writers/profile/export.h"

#include <stdlib.h>

typedef struct {
    tl_catalogue *catalogue;
    tl_arena *arena;
    tl_report_request request;
    tl_trace_set set;
    tl_trace_set activity; // Without the bare snapshots, whose allocations and collections are the tracer's.
    tl_page page;
    tl_recording_section recording;
    tl_leak_report leaks;
} report;

static const char *title_of(const report *self) {
    TL_EACH(tl_trace *const, trace, &self->set.traces) {
        const char *name = tl_program_name(self->arena, (*trace)->command_line);
        if (!name || strcmp(name, TL_UNKNOWN_PROGRAM) != 0) return name;
    }
    return *self->request.title ? self->request.title : TL_UNKNOWN_PROGRAM;
}

// Drops warnings from `first` on that a secondary metric raised: those that repeat an earlier one with other
// figures, and those about a pattern that was meant for the main metric.
static void drop_secondary_warnings(tl_diag *diag, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < diag->warning_count; i++) {
        bool is_dropped = strcmp(diag->warnings[i].code, "NO_MATCH") == 0;
        for (size_t old = 0; old < first; old++)
            is_dropped |= strcmp(diag->warnings[i].code, diag->warnings[old].code) == 0;
        if (!is_dropped) diag->warnings[kept++] = diag->warnings[i];
    }
    diag->warning_count = kept;
}

// The page's own sections give the warnings.
static bool add_findings(report *self, tl_arena *scratch, const tl_profile *cpu) {
    size_t warnings = scratch->diag->warning_count;
    tl_explanation explanation;
    if (!tl_query_findings(self->catalogue, scratch, (tl_known_results){cpu, &self->leaks}, &explanation))
        return false;
    scratch->diag->warning_count = warnings;
    return tl_page_add_findings(&self->page, &explanation);
}

// A recording that was made for its heap or its allocations needs no warning that it has no samples.
static bool is_missed(const report *self, const tl_profile *empty) {
    bool has_other_data = self->set.has_snapshots;
    TL_EACH(tl_trace *const, trace, &self->set.traces) has_other_data |= (*trace)->gc.recorded;
    return self->request.profile.metric_is_given || empty->parts.count || !has_other_data;
}

// From here on the profile reports to the page's diag.
static bool take_over(report *self, tl_report_profile *built) {
    built->arena.diag = self->arena->diag;
    return tl_take_over_diag(self->arena->diag, &built->diag);
}

static bool add_profile(report *self, const tl_report_inputs *inputs, tl_report_profile *built) {
    const tl_profile *profile = &built->profile;
    tl_metric metric = built->request.metric;
    size_t earlier_warnings = self->arena->diag->warning_count;
    if (!take_over(self, built) || (metric == TL_METRIC_CPU && !add_findings(self, &built->arena, profile)) ||
        !tl_summarize_report_profile(inputs, built))
        return false;
    if (!built->section.is_main) drop_secondary_warnings(self->arena->diag, earlier_warnings);
    self->recording.is_shown[metric] = !tl_profile_is_empty(profile);
    self->recording.is_filtered_out[metric] = built->was_recorded && tl_profile_is_empty(profile);
    if (self->recording.is_shown[metric]) return tl_page_add_profile(&self->page, &built->section);
    return !built->section.is_main || !is_missed(self, profile) ||
           tl_explain_emptiness(&self->set, tl_catalogue_name(self->catalogue), &built->request, profile);
}

// The main metric comes first, so that its warnings are the ones kept. Returns how many there are.
static size_t list_profiles(const tl_profile_request *given, tl_report_profile *profiles) {
    size_t count = 0;
    for (int i = 0; i < TL_TRACE_METRIC_COUNT; i++) {
        tl_profile_request request = *given;
        request.metric = (tl_metric)(((int)given->metric + i) % TL_TRACE_METRIC_COUNT);
        if (i && request.metric == TL_METRIC_JIT) continue; // It would list every method.
        request.metric_is_given = true;
        request.metric_is_optional = request.metric != given->metric;
        profiles[count++] = (tl_report_profile){request, .section.is_main = !request.metric_is_optional};
    }
    return count;
}

static bool add_profiles(report *self) {
    tl_report_inputs inputs = {self->catalogue, &self->set, &self->activity};
    tl_report_profile *profiles = TL_NEW(self->arena, tl_report_profile, TL_TRACE_METRIC_COUNT);
    size_t count = profiles ? list_profiles(&self->request.profile, profiles) : 0;
    bool ok = profiles != NULL;
    for (size_t i = 0, built = 0; i < count; i++) {
        if (ok && i == built) built += tl_build_report_profiles(&inputs, profiles + i, count - i);
        ok = ok && add_profile(self, &inputs, &profiles[i]);
        tl_free_report_profile(&profiles[i]);
    }
    return ok;
}

static bool add_collections(report *self) {
    tl_trace_array logged = {0};
    TL_EACH(tl_trace *const, trace, &self->activity.traces) {
        bool has_log = (*trace)->gc.recorded && !(*trace)->is_snapshot;
        if (has_log && !TL_PUSH(self->arena, &logged, *trace)) return false;
    }
    tl_gc_log log;
    tl_gc_summary summary;
    return !logged.count ||
           (tl_merge_gc_logs(self->arena, &logged, &log) && tl_summarize_gc(self->arena, &log, &summary) &&
            tl_page_add_gc(&self->page, &log, &summary, &logged));
}

// The capture that began nearest to that instant links the two clocks. 0 without one.
static int64_t unix_time_of(const report *self, int64_t clock_ns) {
    const tl_capture *nearest = NULL;
    TL_EACH(tl_trace *const, trace, &self->set.traces) {
        const tl_capture *capture = &(*trace)->capture;
        if (capture->start_clock_ns <= 0 || capture->start_unix_ns <= 0) continue;
        if (!nearest || llabs(capture->start_clock_ns - clock_ns) < llabs(nearest->start_clock_ns - clock_ns))
            nearest = capture;
    }
    if (!nearest) return 0;
    int64_t later = clock_ns - nearest->start_clock_ns;
    return later < 0 ? nearest->start_unix_ns + later : tl_add_saturating(nearest->start_unix_ns, later);
}

// Of several recordings, the page follows the process of the one whose heap it shows.
static bool add_process(report *self) {
    tl_process_samples samples = tl_only_process_samples(self->catalogue);
    if (tl_snapshot_count(self->catalogue)) {
        const tl_snapshot *shown = tl_snapshot_at(self->catalogue, tl_last_whole_snapshot(self->catalogue));
        samples = tl_process_samples_of(self->catalogue, shown->recording);
    }
    return samples.count < 2 || tl_page_add_process(&self->page, &samples,
                                                    unix_time_of(self, TL_MAX(samples.items[0].clock_ns, 0)));
}

static bool add_requests(report *self) {
    const size_t slowest = 20;
    const tl_filter *filter = &self->request.profile.filter;
    tl_requests_query query = {filter->endpoint, filter->from, filter->to, slowest};
    tl_requests_result result;
    return tl_requests_of(self->arena, &self->activity, &query, &result) &&
           tl_add_pool_to_requests(self->arena, &self->activity, &result) &&
           tl_page_add_requests(&self->page, &result);
}

static const tl_source *find_source(void *symbols, const char *path) {
    return tl_find_source(symbols, path);
}

static bool add_sources(report *self) {
    const char *missing = tl_modules_without_symbols(self->arena, self->set.symbols);
    if (missing) TL_WARN(self->arena->diag, page_lacks_symbols, missing);
    return tl_page_add_sources(&self->page, find_source, self->set.symbols);
}

static bool load(report *self) {
    if (!tl_list_snapshots(self->catalogue)) return false;
    const tl_trace_set *set =
        tl_query_traces(self->catalogue, TL_REPORT_DETAILS | tl_details_for_request(&self->request.profile));
    if (!set) return false;
    self->set = self->activity = *set;
    self->request.profile.metric = tl_metric_of_inputs(set, &self->request.profile);
    self->activity.traces = (tl_trace_array){0};
    TL_EACH(tl_trace *const, trace, &set->traces) {
        bool is_bare_snapshot = (*trace)->has_heap_walk && !(*trace)->samples;
        if (!is_bare_snapshot && !TL_PUSH(self->arena, &self->activity.traces, *trace)) return false;
    }
    return true;
}

static bool write_page(report *self, tl_output *out) {
    const char *title = title_of(self);
    if (!title) return false;
    self->page = tl_page_begin(self->arena, out, title);
    self->recording = (tl_recording_section){.traces = &self->set.traces,
                                             .options = self->request.filters,
                                             .first_metric = self->request.profile.metric};
    return tl_add_heap_to_page(self->catalogue, &self->page, &self->leaks) && add_profiles(self) &&
           tl_page_add_recording(&self->page, &self->recording) && add_collections(self) &&
           add_process(self) && add_requests(self) && add_sources(self) && tl_page_end(&self->page);
}

bool tl_write_report(tl_catalogue *catalogue, const tl_report_request *request, tl_output *out) {
    tl_arena arena = tl_arena_new(tl_catalogue_diag(catalogue));
    report self = {.catalogue = catalogue, .arena = &arena, .request = *request};
    bool ok = load(&self) && write_page(&self, out);
    tl_arena_free(&arena);
    return ok;
}
