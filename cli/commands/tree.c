#include "writers/results/tree.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "library/profile_queries.h"

static const double DEFAULT_LEAST_SHARE = 0.01;

static const tl_option options[] = {
    {"callers", 0, "PATTERN", "Start at the functions that match, and show who calls them"},
    {"min-share", 0, "PERCENT", "Leave out smaller branches (default 1%); 0 shows all"},
    {"depth", 0, "N", "Show this many levels; 0 shows all"},
    {0},
};

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    size_t rows = tl_row_limit(cli, 0);
    // Asking for all rows means all branches too.
    bool wants_all = tl_flag(cli, "rows") && rows == SIZE_MAX;
    tl_tree_request request = {.callers_of = tl_joined_patterns(cli, "callers"),
                               .least_share =
                                   tl_arg_percent(cli, "min-share", wants_all ? 0 : DEFAULT_LEAST_SHARE),
                               .most_depth = (uint32_t)tl_arg_count(cli, "depth", 0, UINT32_MAX)};
    tl_profile_request profile;
    tl_tree_result tree;
    if (!tl_open_for_profile(cli, &profile) ||
        !tl_query_tree(cli->inputs, cli->arena, &profile, request, &tree))
        return false;
    tl_write_tree(&printer, &tree, rows);
    return tl_ok(cli->diag);
}

const tl_command tl_command_tree = {
    .name = "tree",
    .topic = TL_TOPIC_TIME,
    .rank = 2,
    .summary = "The call tree, or the callers of a function",
    .usage = "[OPTIONS] FILE...",
    .details = "A row that starts with › is the only branch shown under the row above it.",
    .examples = "tracelift tree app.nettrace\n"
                "tracelift tree app.nettrace --callers 'String\\.Concat'\n"
                "tracelift tree app.nettrace --hide '^System\\.' --min-share 5%",
    .options = {options, tl_row_options, tl_profile_options, tl_format_options, tl_common_options},
    .run = run,
};
