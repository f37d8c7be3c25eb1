#include "library/requests.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "cli/values.h"
#include "model/time_range.h"
#include "writers/results/requests.h"

enum {
    DEFAULT_ROWS = 10,
    DEFAULT_SLOWEST = 5,
    MOST_SLOWEST = 10000
};

static const tl_option options[] = {
    {"endpoint", 0, "PATTERN", "Keep only the endpoints that match, such as 'GET /orders'; may be repeated"},
    {"slowest", 0, "N", "How many of the slowest requests to show (default 5)"},
    {"from", 0, "TIME",
     "Keep the requests that start at least this far into the recording; -60s counts from its end"},
    {"to", 0, "TIME", "Keep the requests that start before this"},
    TL_SYMBOL_OPTIONS,
    {0},
};

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    bool for_people = printer.format == TL_FORMAT_TEXT || printer.format == TL_FORMAT_MARKDOWN;
    size_t rows = tl_row_limit(cli, for_people ? DEFAULT_ROWS : 0);
    tl_requests_query query = {tl_joined_patterns(cli, "endpoint"), tl_arg_offset(cli, "from", 0),
                               tl_arg_offset(cli, "to", INT64_MAX),
                               (size_t)tl_arg_count(cli, "slowest", DEFAULT_SLOWEST, MOST_SLOWEST)};
    if (tl_ok(cli->diag) && !tl_is_time_range(query.from, query.to))
        return TL_FAIL(cli->diag, empty_time_range);
    tl_requests_result result;
    if (!tl_open_inputs(cli, TL_NEED_TRACES, TL_REQUEST_DETAILS) ||
        !tl_query_requests(cli->inputs, cli->arena, &query, &result))
        return false;
    tl_write_requests(&printer, &result, rows);
    return tl_ok(cli->diag);
}

const tl_command tl_command_requests = {
    .name = "requests",
    .topic = TL_TOPIC_TIME,
    .rank = 5,
    .summary = "Each endpoint's latency, and where the time of its requests goes",
    .usage = "[OPTIONS] FILE...",
    .details =
        "Needs a recording made with --requests. -n keeps the endpoints with the most time in all. JSON "
        "and CSV list all by default.",
    .examples = "tracelift requests web.trace\n"
                "tracelift requests web.trace --endpoint 'GET /split' --slowest 10",
    .options = {options, tl_row_options, tl_process_options, tl_format_options, tl_common_options},
    .run = run,
};
