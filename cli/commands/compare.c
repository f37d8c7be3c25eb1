#include "analyzer/compare/stopping.h"
#include "base/os/file.h"
#include "base/os/time.h"
#include "base/units.h"
#include "cli/comparison_options.h"
#include "cli/console.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "cli/recording/options.h"
#include "recorder/kernel/sampler.h"
#include "recorder/pairs.h"
#include "writers/comparison/table.h"

#include <stdio.h>

#define DEFAULT_BUDGET (300 * (int64_t)TL_NS_PER_SECOND)
#define SHORTEST_LIMIT (60 * (int64_t)TL_NS_PER_SECOND) // Of one command, so that a small budget gets a pair.
#define TIMEOUT (10 * (int64_t)TL_NS_PER_SECOND)
#define DEFAULT_FOLDER "comparison"

static const tl_option options[] = {
    {"base", 0, "COMMAND", "Runs the old build, in a shell"},
    {"new", 0, "COMMAND", "Runs the new build, which must do the same work"},
    {"output", 'o', "DIR",
     "The folder for the recordings (default: " DEFAULT_FOLDER ", numbered if that exists)"},
    {"budget", 0, "TIME", "Give the verdict after this long, even if it is inconclusive (default 5m)"},
    {"sampler", 0, "auto|kernel|runtime", "Who samples, as for record"},
    {"by", 0, "function|module|type|line", "What a row is"},
    {0},
};

typedef struct {
    tl_cli *cli;
    tl_pairs pairs;
    tl_comparison_request request;
    tl_stopping_rule rule;
    int64_t start;
} session;

static int64_t elapsed(const session *self) {
    return tl_os_monotonic_ns() - self->start;
}

static void show_progress(void *context, tl_record_phase phase, const tl_record_status *status) {
    const session *self = context;
    char line[TL_MESSAGE_SIZE];
    (void)phase, (void)status;
    snprintf(line, sizeof line, "Recording pair %zu, after %s", self->pairs.count + 1,
             tl_show_duration(elapsed(self)).text);
    tl_progress(self->cli->diag, line, 0, 0);
}

static const char *choose_folder(tl_cli *cli) {
    const char *folder = tl_flag(cli, "output") ? tl_arg(cli, "output") : DEFAULT_FOLDER;
    for (int number = 2; !tl_flag(cli, "output") && folder && tl_os_path_info(folder).kind != TL_FILE_MISSING;
         number++)
        folder = tl_format(cli->arena, DEFAULT_FOLDER "-%d", number);
    if (folder && (!*folder || strcmp(folder, "-") == 0)) tl_bad_value(cli, "output", "a folder");
    return folder;
}

static bool read_options(session *self) {
    tl_cli *cli = self->cli;
    tl_pairs *pairs = &self->pairs;
    for (int side = 0; side < TL_SIDES; side++) pairs->commands[side] = tl_arg(cli, tl_side_name(side));
    if (!pairs->commands[TL_BASE] || !pairs->commands[TL_NEW_SIDE] || cli->operands.count)
        return tl_fail(
            cli->diag, TL_ERROR_USAGE,
            "compare needs two commands, each in quotes: --base 'dotnet old/App.dll' --new 'dotnet "
            "new/App.dll'. For recordings that you have, use `tracelift diff`.");
    if (tl_flag(cli, "pid"))
        return tl_fail(cli->diag, TL_ERROR_USAGE, "compare starts its own processes. Leave out --pid.");
    if ((self->rule.budget = tl_arg_duration(cli, "budget", DEFAULT_BUDGET)) <= 0)
        return tl_bad_value(cli, "budget", "a time above 0");
    if (!(pairs->folder = choose_folder(cli)) || !tl_request_for_pairs(cli, pairs->folder, &self->request))
        return false;
    int64_t limit = TL_MAX(self->rule.budget, SHORTEST_LIMIT);
    tl_sampler_choice sampler =
        self->request.profile.metric == TL_METRIC_WALL ? TL_SAMPLER_RUNTIME : TL_SAMPLER_AUTO;
    pairs->record = (tl_record_options){.cpu = true,
                                        .alloc = true,
                                        .sampler = tl_chosen_sampler(cli, sampler),
                                        .rate = TL_USUAL_SAMPLE_RATE,
                                        .duration = limit,
                                        .start_timeout = limit,
                                        .timeout = TIMEOUT,
                                        .recording = {.symbol_folders = tl_arg_list(cli, "symbols"),
                                                      .source_folders = tl_arg_list(cli, "source")},
                                        .observer = {.context = self, .on_status = show_progress}};
    return tl_store_options(cli, &pairs->file) && tl_ok(cli->diag);
}

static void announce_look(const session *self, const tl_comparison *comparison, bool goes_on) {
    tl_shown interval = tl_show_interval(&comparison->whole);
    tl_clear_progress(self->cli->diag);
    tl_say("tracelift", TL_DIM, "after %zu pair%s and %s: %s %s%s%s%s, %s%s", self->pairs.count,
           tl_plural(self->pairs.count), tl_show_duration(elapsed(self)).text, comparison->title,
           tl_show_change(comparison->whole.change).text, *interval.text ? " (" : "", interval.text,
           *interval.text ? ")" : "", tl_verdict_name(comparison->verdict), goes_on ? " so far." : ".");
}

// Reports the comparison if this look settles it, or is the last.
static bool take_look(session *self, bool is_last, bool *is_done) {
    tl_diag *diag = self->cli->diag;
    tl_arena arena = tl_arena_new(diag);
    tl_comparison comparison;
    size_t warnings = diag->warning_count;
    self->request.criteria.error_rate = TL_ERROR_RATE * self->pairs.file.error_share;
    bool ok = tl_query_comparison(&arena, &self->request, &comparison);
    *is_done = ok && (is_last || comparison.verdict != TL_INCONCLUSIVE);
    if (ok) announce_look(self, &comparison, !*is_done);
    if (*is_done)
        ok = tl_report_comparison(self->cli, &comparison);
    else if (ok)
        diag->warning_count = warnings; // The next look raises those that still hold.
    tl_arena_free(&arena);
    return ok;
}

// The folder's file is kept up to date, so that whatever ends this process leaves a comparison to read.
static bool add_pair(session *self, bool *is_done) {
    tl_diag *diag = self->cli->diag;
    tl_pairs *pairs = &self->pairs;
    bool interrupted = false;
    if (!tl_recorder_outcome(diag, tl_record_pair(diag, pairs, &interrupted))) return false;
    if (!pairs->count) return TL_FAIL(diag, no_pair_recorded);
    int64_t now = interrupted ? self->rule.budget : elapsed(self);
    tl_look look = tl_plan_look(&self->rule, pairs->count, now);
    pairs->file.error_share = look.error_share;
    if (!tl_write_pairs_file(diag, pairs) || (look.is_due && !take_look(self, look.is_last, is_done)))
        return false;
    if (look.is_due) tl_note_look(&self->rule, pairs->count, now, elapsed(self));
    return true;
}

static bool run(tl_cli *cli) {
    session self = {.cli = cli, .start = tl_os_monotonic_ns()};
    if (!read_options(&self) || !tl_check_pairs_folder(cli->diag, &self.pairs)) return false;
    tl_say(NULL, NULL,
           "Recording both commands in turns to %s, for %s at most. Ctrl-C gives the verdict so far.",
           self.pairs.folder, tl_show_duration(self.rule.budget).text);
    for (bool is_done = false; !is_done;)
        if (!add_pair(&self, &is_done)) return false;
    return true;
}

const tl_command tl_command_compare = {
    .name = "compare",
    .topic = TL_TOPIC_TIME,
    .rank = 8,
    .summary = "Run two builds in turns until it is clear whether the new one is worse",
    .usage = "--base COMMAND --new COMMAND [OPTIONS]",
    .details = "Each command must do the same fixed amount of work, and exit with 0. CPU time, wall time and "
               "allocated bytes all count. `tracelift diff DIR` reads the folder again.",
    .examples = "tracelift compare --base 'dotnet base/Bench.dll' --new 'dotnet new/Bench.dll'\n"
                "tracelift compare -o results --base 'dotnet old/App.dll 500' --new 'dotnet new/App.dll 500' "
                "--budget 2m",
    .options = {options, tl_criteria_options, tl_row_options, tl_profile_options, tl_format_options,
                tl_common_options},
    .run = run,
};
