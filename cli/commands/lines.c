#include "writers/results/lines.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "library/profile_queries.h"

enum {
    DEFAULT_ROWS = 20,
    DEFAULT_CONTEXT = 2,
    SORT_BY_TOTAL = 1
};

static const tl_option options[] = {
    {"sort", 0, "self|total", "Rank by a line's own time (the default), or with all that it calls"},
    {"file", 0, "PATTERN", "Keep only lines in files whose path matches"},
    {"context", 'C', "N", "Show this many lines of source around each hot line (2)"},
    {"format", 0, TL_TABLE_FORMATS "|quickfix", "How to print the result; quickfix is for an editor"},
    {0},
};

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    // An editor has room for every line with some heat.
    bool for_editor = printer.format == TL_FORMAT_QUICKFIX;
    tl_lines_request request = {.files = tl_joined_patterns(cli, "file"),
                                .by_total = tl_arg_choice(cli, "sort", 0) == SORT_BY_TOTAL,
                                .only_warm = for_editor && !tl_arg(cli, "rows"),
                                .most_rows = tl_row_limit(cli, for_editor ? 0 : DEFAULT_ROWS)};
    tl_lines_layout layout = {.context = (uint32_t)tl_arg_count(cli, "context", DEFAULT_CONTEXT, INT32_MAX),
                              .shows_cold_lines = request.files != NULL};
    tl_profile_request profile;
    tl_lines_result lines;
    if (!tl_open_for_profile(cli, &profile) ||
        !tl_query_lines(cli->inputs, cli->arena, &profile, request, &lines))
        return false;
    tl_write_lines(&printer, &lines, layout);
    return tl_ok(cli->diag);
}

const tl_command tl_command_lines = {
    .name = "lines",
    .topic = TL_TOPIC_TIME,
    .rank = 3,
    .summary = "The source lines where the time goes",
    .usage = "[OPTIONS] FILE...",
    .details = "Only your own code has lines. Self is a line's time with the library code that it calls;\n"
               "total and share include everything that it calls.",
    .examples = "tracelift lines app.trace/\n"
                "tracelift lines app.nettrace --symbols bin/Release --source . --file Pricing\n"
                "tracelift lines app.trace/ --metric alloc --format quickfix > hot.txt",
    .options = {options, tl_row_options, tl_profile_options, tl_common_options},
    .run = run,
};
