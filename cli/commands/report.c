#include "analyzer/gc/merge.h"
#include "analyzer/gc/summary.h"
#include "analyzer/profile/lines.h"
#include "analyzer/profile/totals.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "cli/output/page.h"
#include "cli/output/page_heap.h"
#include "library/pprof.h"
#include "library/symbols.h"
#include "writers/html/sections/sections.h"
#include "writers/profile/export.h"

static const tl_option options[] = {
    {"output", 'o', "FILE", "The page to write (report.html); - is standard output"},
    {0},
};

typedef struct {
    tl_cli *cli;
    tl_profile_request request;
    tl_trace_set set;
    tl_trace_set activity; // Without the bare snapshots, whose allocations and collections are the tracer's.
    tl_page page;
} report;

static const char *title_of(const report *self) {
    for (size_t i = 0; i < self->set.traces.count; i++) {
        const char *name = tl_program_name(self->cli->arena, self->set.traces.items[i]->command_line);
        if (!name || strcmp(name, TL_UNKNOWN_PROGRAM) != 0) return name;
    }
    const char *name = tl_base_name(self->cli->operands.items[0]);
    return *name && strcmp(name, "-") != 0 ? name : TL_UNKNOWN_PROGRAM;
}

// The options that change the profiles, as they were typed.
static const char *filters_of(tl_cli *cli) {
    static const char *const names[] = {"focus", "ignore", "hide", "thread", "from", "to", "raw-frames"};
    const char *text = "";
    TL_EACH(const tl_given_option, given, &cli->options) {
        for (size_t i = 0; text && i < TL_COUNT_OF(names); i++)
            if (strcmp(given->option->name, names[i]) == 0)
                text = tl_format(cli->arena, "%s%s--%s%s%s", text, *text ? " " : "", names[i],
                                 given->option->value ? " " : "", given->option->value ? given->value : "");
    }
    return text;
}

// A further metric repeats the main one's warnings with other figures, and is not what a filter was meant
// for.
static void drop_stale_warnings(tl_diag *diag, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < diag->warning_count; i++) {
        bool is_stale = strcmp(diag->warnings[i].code, "NO_MATCH") == 0;
        for (size_t old = 0; old < first; old++)
            is_stale |= strcmp(diag->warnings[i].code, diag->warnings[old].code) == 0;
        if (!is_stale) diag->warnings[kept++] = diag->warnings[i];
    }
    diag->warning_count = kept;
}

static bool has_other_data(const report *self) {
    bool found = self->set.has_snapshots;
    for (size_t i = 0; i < self->set.traces.count; i++) found |= self->set.traces.items[i]->gc.recorded;
    return found;
}

static bool add_profile(report *self, tl_arena *scratch, tl_metric metric) {
    tl_profile_request request = self->request;
    tl_profile profile;
    tl_profile_section section = {.profile = &profile, .is_main = metric == request.metric};
    size_t warnings = scratch->diag->warning_count;
    request.metric = metric;
    request.metric_is_given = true;
    request.metric_is_optional = !section.is_main;
    if (!tl_profile_from_traces(scratch, &self->activity, &request, &profile, NULL)) return false;
    if (!section.is_main) drop_stale_warnings(scratch->diag, warnings);
    if (tl_profile_is_empty(&profile)) {
        // Nobody misses the samples of a recording that was made for its heap or its allocations.
        bool is_missed = section.is_main &&
                         (self->request.metric_is_given || profile.parts.count || !has_other_data(self));
        return !is_missed ||
               tl_explain_emptiness(&self->set, tl_catalogue_name(self->cli->inputs), &request, &profile);
    }

    const tl_part *last = &TL_LAST(&profile.parts);
    if (!self->set.pprofs.count) { // Their samples have no times.
        section.from = request.filter.from;
        section.to = last->start + TL_MIN(last->duration, request.filter.to);
    }
    return tl_profile_totals(scratch, &profile, TL_BY_FUNCTION, &section.functions) &&
           (!profile.labels.entries.count ||
            tl_profile_totals(scratch, &profile, TL_BY_LABEL, &section.labels)) &&
           tl_total_lines(scratch, &profile, &section.lines) && tl_page_add_profile(&self->page, &section);
}

static bool add_profiles(report *self) {
    const int count = TL_TRACE_METRIC_COUNT;
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        tl_metric metric = (tl_metric)(((int)self->request.metric + i) % count); // The main one first.
        tl_arena scratch = tl_arena_new(self->cli->diag);
        ok = add_profile(self, &scratch, metric);
        tl_arena_free(&scratch);
    }
    return ok;
}

static bool add_collections(report *self) {
    const tl_trace_array *traces = &self->activity.traces;
    tl_gc_log log;
    tl_gc_summary summary;
    if (!tl_merge_gc_logs(self->cli->arena, traces, &log)) return false;
    // The logs of several traces are joined end to end, and so leave the clock.
    int64_t unix_ns = 0;
    for (size_t i = 0; i < traces->count; i++)
        if (traces->items[i]->gc.recorded && traces->items[i]->gc.duration == log.duration)
            unix_ns = traces->items[i]->capture.start_unix_ns;
    return !log.recorded || (tl_summarize_gc(self->cli->arena, &log, &summary) &&
                             tl_page_add_gc(&self->page, &log, &summary, unix_ns));
}

static const tl_source *find_source(void *context, const char *path) {
    const report *self = context;
    return tl_find_source(self->set.symbols, path);
}

static bool add_sources(report *self) {
    const char *missing = tl_modules_without_symbols(self->cli->arena, self->set.symbols);
    if (missing)
        tl_warn(self->cli->diag, "NO_SYMBOLS",
                "no matching PDB was found for %s, so that code has no source lines. Give the build's output "
                "folder with --symbols.",
                missing);
    return tl_page_add_sources(&self->page, find_source, self);
}

static bool write_page(report *self, tl_output *out) {
    const char *title = title_of(self), *filters = filters_of(self->cli);
    if (!title || !filters) return false;
    self->page = tl_page_begin(self->cli->arena, out, title);
    if (!tl_add_heap_to_page(self->cli->inputs, &self->page)) return false;
    return tl_page_add_recording(&self->page, &self->set.traces, filters, self->request.metric) &&
           add_profiles(self) && add_collections(self) && add_sources(self) && tl_page_end(&self->page);
}

static bool load(report *self) {
    tl_cli *cli = self->cli;
    const unsigned details = TL_READ_ALLOCATIONS | TL_READ_EXCEPTIONS | TL_READ_GC;
    if (!tl_open_inputs(cli, TL_NEED_WALK_EVENTS | TL_NEED_ALL_GRAPHS, details) ||
        !tl_list_snapshots(cli->inputs))
        return false;
    const tl_trace_set *set = tl_query_traces(cli->inputs, details);
    if (!set) return false;
    self->set = *set;
    self->request.metric = tl_metric_of_inputs(&self->set, &self->request);
    self->activity = self->set;
    self->activity.traces = (tl_trace_array){0};
    TL_EACH(tl_trace *const, trace, &self->set.traces) {
        bool is_bare_snapshot = (*trace)->has_heap_walk && !(*trace)->samples;
        if (!is_bare_snapshot && !TL_PUSH(cli->arena, &self->activity.traces, *trace)) return false;
    }
    return true;
}

static bool write_file(report *self, const char *path) {
    tl_output *out = tl_open_output(self->cli, path);
    if (!out) return false;
    write_page(self, out);
    if (!tl_output_close(out)) return false;
    tl_announce_page(self->cli, path, tl_output_size(out));
    return true;
}

static bool run(tl_cli *cli) {
    report self = {.cli = cli};
    const char *path = tl_arg(cli, "output") ? tl_arg(cli, "output") : "report.html";
    return tl_require_inputs(cli) && tl_check_page_path(cli, path) &&
           tl_read_profile_options(cli, &self.request) && load(&self) && write_file(&self, path);
}

const tl_command tl_command_report = {
    .name = "report",
    .topic = TL_TOPIC_SHARE,
    .rank = 1,
    .summary = "One HTML page with the findings, flame graphs, source and leaks",
    .usage = "[OPTIONS] FILE... [-o PAGE]",
    .details =
        "The page works offline and loads nothing. It holds every metric that was recorded; --metric "
        "chooses the one that is shown first. It also holds the source files that were found, so share it "
        "as you would share them.",
    .examples = "tracelift report app.trace -o report.html\n"
                "tracelift report app.nettrace heap-*.gcdump --symbols bin/Release --source src",
    .options = {options, tl_profile_options, tl_common_options},
    .run = run,
};
