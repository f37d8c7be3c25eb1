#include "writers/results/refs.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "library/heap_contents.h"

enum {
    DEFAULT_ROWS = 10,
    LEAST_NODES = 4
};

static const tl_option options[] = {
    {"graph", 0, NULL, "Also draw the object graph as a tree; JSON and dot always have it"},
    {"nodes", 0, "N", "The object graph's budget (default 200); a quarter may be instances"},
    {"depth", 0, "N", "Follow this many references back from an instance (default 6)"},
    {"format", 0, TL_TABLE_FORMATS "|dot", "How to print the result; dot is the object graph, for Graphviz"},
    {0},
};

static tl_retention_budget read_budget(tl_cli *cli) {
    tl_retention_budget budget = TL_DEFAULT_RETENTION_BUDGET;
    budget.nodes = (uint32_t)tl_arg_count(cli, "nodes", budget.nodes, INT32_MAX);
    budget.depth = (uint32_t)tl_arg_count(cli, "depth", budget.depth, INT32_MAX);
    if (!budget.depth) budget.depth = INT32_MAX;
    if (budget.nodes < LEAST_NODES) tl_bad_value(cli, "nodes", "a number of 4 or more");
    return budget;
}

static bool run(tl_cli *cli) {
    tl_printer printer = tl_printer_of(cli);
    bool for_people = printer.format == TL_FORMAT_TEXT || printer.format == TL_FORMAT_MARKDOWN;
    tl_retention retention;
    tl_refs_view view = {.retention = &retention,
                         .rows = tl_row_limit(cli, for_people ? DEFAULT_ROWS : 0),
                         .shows_graph =
                             tl_flag(cli, "graph") || tl_flag(cli, "nodes") || tl_flag(cli, "depth")};
    tl_retention_budget budget = read_budget(cli);
    if (cli->operands.count < 2 || !TL_LAST(&cli->operands)[0])
        tl_fail(cli->diag, TL_ERROR_USAGE,
                "refs needs a file and a type, as in `tracelift refs app.gcdump Session`.");
    if (!tl_ok(cli->diag)) return false;
    view.type = cli->operands.items[--cli->operands.count];
    view.heap = tl_load_heap(cli, TL_NEED_ADDRESSES);
    if (!view.heap || !tl_name_fields_of(cli->inputs, view.heap, true) ||
        !tl_query_retention(cli->arena, view.heap, view.type, budget, &retention))
        return false;
    tl_write_refs(&printer, &view);
    return tl_ok(cli->diag);
}

const tl_command tl_command_refs = {
    .name = "refs",
    .topic = TL_TOPIC_MEMORY,
    .rank = 3,
    .summary = "Why a type's objects are alive: the paths from the roots",
    .usage = "[OPTIONS] FILE... TYPE",
    .details = "TYPE is a full name, a short name that only one type has, or a pattern.",
    .examples = "tracelift refs app.trace/ CustomerSession\n"
                "tracelift refs app.gcdump 'System.Byte[]' --graph\n"
                "tracelift refs app.gcdump 'Session$' --format dot | dot -Tsvg > sessions.svg",
    .options = {options, tl_snapshot_options, tl_row_options, tl_symbol_options, tl_common_options},
    .run = run,
};
