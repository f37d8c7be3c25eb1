#include "cli/recording/summary.h"

#include "analyzer/profile/totals.h"
#include "base/os/file.h"
#include "cli/console.h"
#include "cli/output/results.h"
#include "cli/recording/options.h"
#include "library/profiles.h"
#include "writers/heap/wording.h"

#define NO_SUMMARY "NO_SUMMARY"

enum {
    MOST_FINDINGS = 3
};

static const tl_column function_columns[] = {
    {"self", "Self", .kind = TL_CELL_DURATION},
    {"self_share", "Share", .kind = TL_CELL_HEAT},
    {"name", "Function", .kind = TL_CELL_NAME},
};

static const tl_column leak_columns[] = {
    {"confidence", "Leak", .kind = TL_CELL_TEXT},
    {"root", "Root", .kind = TL_CELL_NAME},
    {"bytes_per_snapshot", "Per snapshot", .kind = TL_CELL_BYTES, .show_sign = true},
};

// It takes whole stacks to tell the program's work from what it did to serve a snapshot.
static bool load_profile(tl_arena *arena, const char *folder, bool has_snapshots, tl_profile *profile) {
    tl_open_options options = {.paths = {&folder, 1, 1},
                               .needs = TL_NEED_TRACES,
                               .details = has_snapshots ? 0 : TL_READ_LEAVES_ONLY};
    tl_catalogue *recording = tl_open_catalogue(arena->diag, &options);
    tl_profile_request request = {.filter = TL_NO_FILTER, .without_lines = !has_snapshots};
    bool ok = recording && tl_query_profile(recording, arena, &request, profile);
    tl_close_catalogue(recording);
    return ok;
}

// The recording is safe whatever happens here, so a failure is only a warning.
static tl_table hot_functions(const tl_live_view *view, const tl_record_status *status) {
    tl_table table = TL_TABLE(view->cli->arena, function_columns);
    if (!view->options->cpu) return table;
    tl_diag diag = {.on_progress = view->cli->diag->on_progress,
                    .progress_context = view->cli->diag->progress_context};
    tl_arena scratch = tl_arena_new(&diag);
    tl_profile profile;
    tl_totals totals = {0};
    bool ok = load_profile(&scratch, view->options->recording.folder, status->snapshots, &profile) &&
              tl_profile_totals(&scratch, &profile, TL_BY_FUNCTION, &totals);
    const char **names = ok ? tl_profile_distinct_names(&scratch, &profile) : NULL;
    for (size_t i = 0;
         names && i < TL_MIN(totals.rows.count, MOST_FINDINGS) && totals.rows.items[i].self.weight; i++) {
        const tl_total *row = &totals.rows.items[i];
        tl_add_integer(&table, row->self.weight);
        tl_add_number(&table, tl_share(&profile, row->self, totals.whole));
        tl_add_text(&table, tl_copy_string(view->cli->arena, names[row->id]));
    }
    if (!tl_ok(&diag)) TL_WARN(view->cli->diag, no_summary, diag.message);
    tl_arena_free(&scratch);
    tl_diag_free(&diag);
    return table;
}

static tl_table leaking_roots(const tl_live_view *view) {
    tl_table table = TL_TABLE(view->cli->arena, leak_columns);
    for (size_t i = 0; i < TL_MIN(view->watch.leaks.groups.count, MOST_FINDINGS); i++) {
        const tl_suspect_group *group = &view->watch.leaks.groups.items[i];
        tl_add_text(&table, tl_confidence_name(group->confidence));
        tl_add_text(&table, group->root);
        tl_add_integer(&table, group->bytes_per_snapshot);
    }
    return table;
}

static void json_if_known(tl_json *json, const char *key, int value) {
    if (value < 0)
        tl_json_null(json, key);
    else
        tl_json_integer(json, key, value);
}

static void print_json(const tl_live_view *view, const tl_record_status *status, const tl_table *functions) {
    tl_table leaks = leaking_roots(view);
    if (!tl_ok(view->cli->diag)) return;
    tl_json json = tl_begin_json(view->cli);
    tl_json_string(&json, "recording", view->options->recording.folder);
    tl_json_integer(&json, "pid", status->target.process.pid);
    tl_json_string(&json, "runtime_version", status->target.process.version);
    tl_json_string(&json, "stop_reason", tl_stop_reason_name(status->stop));
    tl_json_milliseconds(&json, "duration_ms", status->elapsed);
    tl_json_integer(&json, "bytes", status->bytes);
    tl_json_unsigned(&json, "lost_events", status->lost_events);
    tl_json_unsigned(&json, "lost_samples", status->lost_samples);
    if (view->options->cpu)
        tl_json_string(&json, "sampler", status->uses_kernel_sampler ? "kernel" : "runtime");
    else
        tl_json_null(&json, "sampler");
    tl_json_unsigned(&json, "snapshots", status->snapshots);
    json_if_known(&json, "exit_code", status->exit_code);
    json_if_known(&json, "exit_signal", status->exit_signal);
    tl_json_table(&json, "functions", functions);
    tl_json_table(&json, "leaks", &leaks);
    tl_end_json(view->cli, &json);
}

static const char *how_it_ended(tl_arena *arena, const tl_record_status *status) {
    static const char *const limits[] = {[TL_STOP_DURATION] = " It reached --duration.",
                                         [TL_STOP_MAX_SIZE] = " It reached --max-size.",
                                         [TL_STOP_ERROR] = NULL};
    const char *limit = limits[status->stop] ? limits[status->stop] : "", *text = limit;
    if (status->exit_code >= 0)
        text = tl_format(arena, "%s The program exited with status %d.", limit, status->exit_code);
    else if (status->exit_signal >= 0)
        text = tl_format(arena, "%s The program was ended by signal %d (%s).", limit, status->exit_signal,
                         status->exit_signal_name);
    else if (status->stop == TL_STOP_EXIT)
        text = " The program has exited.";
    return text ? text : "";
}

static void print_text(tl_cli *cli, const tl_live_view *view, const tl_record_status *status,
                       const tl_table *functions) {
    const tl_record_options *options = view->options;
    const tl_leak_report *leaks = &view->watch.leaks;
    const char *folder = tl_shell_word(cli->arena, options->recording.folder);
    const char *snapshots = status->snapshots ? tl_format(cli->arena, " and %zu heap snapshot%s",
                                                          status->snapshots, tl_plural(status->snapshots))
                                              : "";
    if (!snapshots) return;
    tl_print_heading(cli, "Recorded %s%s to %s (%s).%s", tl_show_duration(status->elapsed).text, snapshots,
                     options->recording.folder, tl_show_bytes(status->bytes).text,
                     how_it_ended(cli->arena, status));
    if (options->exact_frames)
        tl_print_note(cli, "With --exact-frames the program ran without some optimisations, so its times "
                           "differ from production's.");
    tl_print_table(cli, functions);
    if (options->cpu && !tl_row_count(functions) && !tl_has_warning(cli->diag, NO_SUMMARY))
        tl_print_note(cli, "No thread was busy. %s shows where they waited.",
                      status->uses_kernel_sampler ? "A recording with `--sampler runtime`"
                                                  : "`tracelift top --metric wall`");
    for (size_t i = 0; i < TL_MIN(leaks->groups.count, MOST_FINDINGS); i++)
        tl_print_note(cli, "Leak suspect (%s): %s", tl_confidence_name(leaks->groups.items[i].confidence),
                      tl_show_group(cli->arena, &leaks->groups.items[i]));
    if (leaks->whole_snapshots > 1 && !leaks->groups.count)
        tl_print_note(cli, "No type grew between the last two snapshots.");
    const char *next = "events";
    if (leaks->groups.count && (!options->cpu || leaks->groups.items[0].confidence > TL_CONFIDENCE_LOW))
        next = "leaks";
    else if (options->cpu)
        next = tl_row_count(functions) ? "lines" : status->uses_kernel_sampler ? "info" : "top --metric wall";
    else if (options->alloc || status->snapshots)
        next = options->alloc ? "top --metric alloc" : "heap";
    tl_print_note(cli, "Next: tracelift %s %s", next, folder);
}

bool tl_print_record_summary(tl_live_view *view, const tl_record_status *status) {
    tl_cli *cli = view->cli;
    tl_clear_progress(cli->diag);
    if (!tl_ok(cli->diag)) {
        if (view->started && (status->snapshots || view->options->cpu))
            tl_say(NULL, NULL, "What was recorded so far is in %s.%s", view->options->recording.folder,
                   how_it_ended(cli->arena, status));
        return false;
    }
    tl_table functions = hot_functions(view, status);
    tl_clear_progress(cli->diag);
    if (tl_flag(cli, "json")) {
        print_json(view, status, &functions);
        return tl_ok(cli->diag);
    }
    // A launched program keeps standard output to itself.
    tl_cli shown = *cli;
    if (!view->options->process) {
        shown.terminal = tl_terminal_of(TL_STANDARD_ERROR);
        if (!(shown.out = tl_output_to_descriptor(cli->arena, TL_STANDARD_ERROR, "standard error")))
            return false;
    }
    if (tl_ok(cli->diag)) print_text(&shown, view, status, &functions);
    tl_output_flush(shown.out);
    return tl_ok(cli->diag);
}
