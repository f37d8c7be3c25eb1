#include "writers/results/top.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "library/profile_queries.h"

enum {
    DEFAULT_ROWS = 20,
    SORT_BY_TOTAL = 1
};

static const tl_option options[] = {
    {"by", 0, "function|module|namespace|thread|type|category",
     "What a row is; a type is what was allocated or thrown, and a category whose code ran"},
    {"sort", 0, "self|total", "Rank by a row's own time (the default), or with its callees"},
    {0},
};

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    size_t rows = tl_row_limit(cli, DEFAULT_ROWS);
    tl_top_request request = {.grouping = (tl_grouping)tl_arg_choice(cli, "by", TL_BY_FUNCTION),
                              .by_total = tl_arg_choice(cli, "sort", 0) == SORT_BY_TOTAL};
    tl_metric metric = (tl_metric)tl_arg_choice(cli, "metric", TL_METRIC_CPU);
    if (request.grouping == TL_BY_LABEL && !tl_metric_describe(metric)->has_types)
        return tl_fail(cli->diag, TL_ERROR_USAGE,
                       "--by type needs --metric alloc or --metric exceptions, or --metric wait for the "
                       "blocking calls.");
    tl_profile_request profile;
    tl_top_result top;
    if (!tl_open_for_profile(cli, &profile) ||
        !tl_query_top(cli->inputs, cli->arena, &profile, request, &top))
        return false;
    tl_write_top(&printer, &top, rows);
    return tl_ok(cli->diag);
}

const tl_command tl_command_top = {
    .name = "top",
    .topic = TL_TOPIC_TIME,
    .rank = 1,
    .summary = "The functions where the time goes",
    .usage = "[OPTIONS] FILE...",
    .details = "Self is the time in the function itself, and total includes what it calls.",
    .examples = "tracelift top app.nettrace\n"
                "tracelift top app.nettrace --focus 'Checkout\\.' --hide '^System\\.' --sort total\n"
                "tracelift top app.trace --by category\n"
                "tracelift top app.trace --own-code\n"
                "tracelift top app.trace --metric wait\n"
                "tracelift top app.nettrace --metric wall --by thread --from 2s --to 5s\n"
                "tracelift top app.nettrace --metric alloc --by type",
    .options = {options, tl_row_options, tl_profile_options, tl_format_options, tl_common_options},
    .run = run,
};
