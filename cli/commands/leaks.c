#include "library/leaks.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "writers/results/leaks.h"

enum {
    DEFAULT_ROWS = 20,
    NO_GATE = -1
};

static const tl_option options[] = {
    {"fail-on", 0, "low|medium|high", "Exit with 1 if a suspect has at least this confidence"},
    {"min-growth", 0, "SIZE", "A type that gains less between two snapshots is flat (default 1K)"},
    {"by", 0, "holder|type", "One entry for each holder that grows (default), or for each type"},
    {"format", 0, TL_TABLE_FORMATS "|quickfix", "How to print the result; quickfix is for an editor"},
    {0},
};

static const tl_source *find_source(void *inputs, const char *path) {
    return tl_find_source(tl_catalogue_symbols(inputs), path);
}

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    bool for_people = printer.format == TL_FORMAT_TEXT || printer.format == TL_FORMAT_MARKDOWN;
    int gate = tl_arg_choice(cli, "fail-on", NO_GATE);
    tl_leak_request request = {.min_growth = tl_arg_size(cli, "min-growth", TL_DEFAULT_MIN_GROWTH)};
    tl_leak_result result;
    tl_leaks_view view = {.history = &result.history,
                          .report = &result.report,
                          .rows = tl_row_limit(cli, for_people ? DEFAULT_ROWS : 0),
                          .by_type = tl_arg_choice(cli, "by", 0) == 1,
                          .find_source = find_source};
    view.sources = tl_open_inputs(cli, TL_NEED_ALL_GRAPHS, 0);
    if (!view.sources || !tl_query_leaks(cli->inputs, cli->arena, &request, &result)) return false;
    if (gate != NO_GATE && !tl_check_leak_gate(cli->inputs, &result, (tl_confidence)gate, &cli->gate_tripped))
        return false;
    if (result.report.whole_snapshots < 2 && !for_people) TL_WARN(cli->diag, too_few_snapshots);
    view.has_tripped_gate = cli->gate_tripped;
    tl_write_leaks(&printer, &view);
    return tl_ok(cli->diag);
}

const tl_command tl_command_leaks = {
    .name = "leaks",
    .topic = TL_TOPIC_MEMORY,
    .rank = 2,
    .summary = "Which objects and fields keep growing between heap snapshots",
    .usage = "[OPTIONS] FILE...",
    .details =
        "Confidence is low after one growth, medium after two in a row or one of over 10 MB, and high after "
        "three in a row. A folder or recording gives all its snapshots.",
    .examples = "tracelift leaks app.trace/\n"
                "tracelift leaks before.gcdump after.gcdump\n"
                "tracelift leaks app.trace/ --fail-on high --format markdown",
    .options = {options, tl_row_options, tl_symbol_options, tl_common_options},
    .run = run,
};
