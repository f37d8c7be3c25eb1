#include "cli/recording/summary.h"

#include "analyzer/profile/totals.h"
#include "base/os/file.h"
#include "cli/console.h"
#include "cli/output/results.h"
#include "library/findings.h"
#include "library/profiles.h"
#include "library/waiting.h"
#include "writers/results/recording.h"

static bool find_problems(tl_catalogue *recording, tl_arena *arena, const tl_profile *cpu,
                          tl_recording_summary *summary) {
    if (!tl_query_findings(recording, arena, (tl_known_results){cpu, summary->leaks}, &summary->problems))
        return false;
    summary->problems.findings.count = tl_problem_count(&summary->problems);
    return true;
}

// It takes whole stacks to tell what the runtime's native code was doing, or that the program was serving a
// snapshot. Otherwise the leaves will do, in a fraction of the memory.
static bool load_profile(tl_arena *arena, tl_arena *scratch, tl_recording_summary *summary, bool needs_stacks,
                         tl_profile *profile) {
    const char *folder = summary->folder;
    unsigned details = TL_EXPLAIN_DETAILS | (needs_stacks ? 0 : TL_READ_LEAVES_ONLY);
    tl_open_options options = {.paths = {&folder, 1, 1}, .needs = TL_NEED_TRACES, .details = details};
    tl_catalogue *recording = tl_open_catalogue(scratch->diag, &options);
    const tl_trace_set *set = recording ? tl_query_traces(recording, details) : NULL;
    bool ok = set && tl_profile_from_traces(scratch, set, &(tl_profile_request){.filter = TL_NO_FILTER},
                                            profile, NULL);
    if (ok) profile->waiting = tl_waiting_beside(scratch, set, profile);
    ok = ok && tl_ok(scratch->diag) && find_problems(recording, arena, profile, summary);
    tl_close_catalogue(recording);
    return ok;
}

// Waits need whole stacks too, but a program that mostly waits has few. So does the line of a problem.
static bool load_enough(tl_arena *arena, tl_arena *scratch, tl_recording_summary *summary,
                        tl_profile *profile) {
    bool needs_stacks = summary->used_kernel_sampler || summary->snapshots;
    if (!load_profile(arena, scratch, summary, needs_stacks, profile)) return false;
    bool is_busy = !profile->waiting || tl_cores_used(profile->waiting) >= TL_MOST_CORES_WHEN_WAITING;
    return needs_stacks || (is_busy && !summary->problems.findings.count) ||
           load_profile(arena, scratch, summary, true, profile);
}

static bool list_hot_functions(tl_arena *arena, tl_arena *scratch, tl_recording_summary *summary) {
    tl_profile profile;
    tl_totals totals;
    if (!load_enough(arena, scratch, summary, &profile) ||
        !tl_split_by_category(scratch->diag, &profile, &summary->categories) ||
        !tl_profile_totals(scratch, &profile, TL_BY_FUNCTION, &totals))
        return false;
    const char **names = tl_profile_distinct_names(scratch, &profile);
    const char **displayed = tl_profile_display_names(scratch, &profile);
    if (!names || !displayed) return false;
    if (profile.waiting && !(summary->waiting = tl_copy_waiting(arena, profile.waiting))) return false;
    for (size_t i = 0; i < TL_MIN(totals.rows.count, TL_MOST_SUMMARY_ROWS); i++) {
        const tl_total *row = &totals.rows.items[i];
        if (!row->self.weight) break;
        tl_hot_function function = {tl_copy_string(arena, names[row->id]),
                                    tl_copy_string(arena, displayed[row->id]), row->self.weight,
                                    tl_share(&profile, row->self, totals.whole)};
        if (!function.name || !function.display || !TL_PUSH(arena, &summary->functions, function))
            return false;
    }
    return true;
}

// The recording is safe whatever happens here, so a failure is only a warning.
static void add_profile(tl_cli *cli, tl_recording_summary *summary) {
    tl_diag diag = {.on_progress = cli->diag->on_progress, .progress_context = cli->diag->progress_context};
    tl_arena scratch = tl_arena_new(&diag);
    summary->has_profile = list_hot_functions(cli->arena, &scratch, summary);
    if (!tl_ok(&diag)) TL_WARN(cli->diag, no_summary, diag.message);
    tl_arena_free(&scratch);
    tl_diag_free(&diag);
    tl_clear_progress(cli->diag);
}

static tl_recording_summary summary_of(const tl_live_view *view, const tl_record_status *status) {
    const tl_record_options *options = view->options;
    return (tl_recording_summary){.folder = options->recording.folder,
                                  .runtime_version = status->target.process.version,
                                  .pid = status->target.process.pid,
                                  .duration = status->elapsed,
                                  .bytes = status->bytes,
                                  .lost_events = status->lost_events,
                                  .lost_samples = status->lost_samples,
                                  .snapshots = status->snapshots,
                                  .is_flight = tl_is_flight(&options->flight),
                                  .kept = status->kept,
                                  .saves = status->saves,
                                  .has_cpu = options->cpu,
                                  .has_allocations = options->alloc,
                                  .has_exact_frames = options->exact_frames,
                                  .used_kernel_sampler = status->uses_kernel_sampler,
                                  .stop_reason = tl_stop_reason_name(status->stop),
                                  .ending.process = status->end,
                                  .exit_code = status->exit_code,
                                  .exit_signal = status->exit_signal,
                                  .exit_signal_name = status->exit_signal_name,
                                  .leaks = &view->watch.leaks};
}

// A launched program keeps standard output to itself, unless JSON was asked for.
static tl_printer summary_printer(const tl_live_view *view) {
    tl_printer printer = tl_status_printer_of(view->cli);
    if (view->options->process || printer.format == TL_FORMAT_JSON) return printer;
    printer.terminal = tl_terminal_of(TL_STANDARD_ERROR);
    printer.out = tl_output_to_descriptor(printer.arena, TL_STANDARD_ERROR, "standard error");
    return printer;
}

bool tl_print_record_summary(tl_live_view *view, const tl_record_status *status) {
    tl_cli *cli = view->cli;
    tl_clear_progress(cli->diag);
    tl_recording_summary summary = summary_of(view, status);
    if (!tl_ok(cli->diag)) {
        if (view->started && (summary.snapshots || summary.has_cpu))
            tl_say(NULL, NULL, "What was recorded so far is in %s.%s", summary.folder,
                   tl_show_recording_end(cli->arena, &summary));
        return false;
    }
    tl_add_process_to_watch(&view->watch, summary.folder);
    if (summary.has_cpu) add_profile(cli, &summary);
    tl_printer printer = summary_printer(view);
    if (!tl_ok(cli->diag)) return false;
    tl_write_recording_summary(&printer, &summary);
    if (tl_ok(cli->diag)) tl_output_flush(printer.out);
    return tl_ok(cli->diag);
}
