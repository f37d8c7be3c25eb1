#include "writers/results/heap.h"
#include "cli/inputs.h"
#include "cli/output/results.h"
#include "library/heap_contents.h"

enum {
    DEFAULT_ROWS = 20
};
static const double DEFAULT_LEAST_SHARE = 0.01;

static const tl_option options[] = {
    {"by", 0, "type|namespace|root", "What a row stands for"},
    {"sort", 0, "bytes|retained|count", "The order of the rows"},
    {"focus", 0, "PATTERN", "Keep only the types that match"},
    {"ignore", 0, "PATTERN", "Leave out the types that match"},
    {"dominators", 0, NULL, "Show the tree of the largest holders instead"},
    {"min-share", 0, "PERCENT", "With --dominators: leave out smaller holders (default 1%); 0 shows all"},
    {"depth", 0, "N", "With --dominators: show this many levels; 0 shows all"},
    {0},
};

static bool show_groups(tl_cli *cli, const tl_heap *heap, const tl_heap_selection *selection, size_t rows) {
    tl_printer printer = tl_printer_of(cli);
    tl_heap_groups groups;
    if (!tl_query_heap_groups(cli->arena, heap, selection, &groups)) return false;
    tl_write_heap_groups(&printer, heap, &groups, rows);
    return tl_ok(cli->diag);
}

static bool show_dominators(tl_cli *cli, const tl_heap *heap, const tl_heap_selection *selection,
                            size_t rows) {
    tl_printer printer = tl_printer_of(cli);
    tl_dominator_view view;
    if (!tl_query_dominators(cli->arena, heap, selection, &view)) return false;
    tl_write_dominators(&printer, heap, &view, rows);
    return tl_ok(cli->diag);
}

static tl_pattern *read_pattern(tl_cli *cli, const char *name) {
    const char *text = tl_joined_patterns(cli, name);
    return text ? tl_pattern_new(cli->arena, name, text) : NULL;
}

static tl_heap_selection read_selection(tl_cli *cli, size_t rows) {
    tl_heap_selection selection = {.grouping = (tl_heap_grouping)tl_arg_choice(cli, "by", TL_HEAP_BY_TYPE),
                                   .order = (tl_heap_order)tl_arg_choice(cli, "sort", TL_ORDER_BY_BYTES),
                                   .focus = read_pattern(cli, "focus"),
                                   .ignore = read_pattern(cli, "ignore"),
                                   .depth = tl_arg_count(cli, "depth", 0, UINT32_MAX)};
    bool wants_all = selection.focus || (tl_flag(cli, "rows") && rows == SIZE_MAX);
    selection.least_share = tl_arg_percent(cli, "min-share", wants_all ? 0 : DEFAULT_LEAST_SHARE);
    return selection;
}

static bool run(tl_cli *cli) {
    bool as_tree = tl_flag(cli, "dominators");
    size_t rows = tl_row_limit(cli, as_tree ? 0 : DEFAULT_ROWS);
    tl_heap_selection selection = read_selection(cli, rows);
    tl_chosen_format(cli);
    if (as_tree ? tl_flag(cli, "by") || tl_flag(cli, "sort")
                : tl_flag(cli, "min-share") || tl_flag(cli, "depth"))
        tl_fail(cli->diag, TL_ERROR_USAGE,
                "--by and --sort are for the table, and --min-share and --depth for --dominators.");
    const tl_heap *heap = tl_load_heap(cli, 0);
    bool shows_roots = as_tree || selection.grouping == TL_HEAP_BY_ROOT;
    bool ok = heap && (!shows_roots || tl_name_fields_of(cli->inputs, heap, false)) &&
              (as_tree ? show_dominators : show_groups)(cli, heap, &selection, rows);
    tl_pattern_free(selection.focus);
    tl_pattern_free(selection.ignore);
    return ok;
}

const tl_command tl_command_heap = {
    .name = "heap",
    .topic = TL_TOPIC_MEMORY,
    .rank = 1,
    .summary = "What fills the heap, by type, namespace, root or holder",
    .usage = "[OPTIONS] FILE...",
    .details = "Size is the objects' own bytes. Retained adds all that only they keep alive.",
    .examples = "tracelift heap app.gcdump\n"
                "tracelift heap app.trace/ --sort retained --focus '^Shop\\.'\n"
                "tracelift heap app.trace/ --snapshot 2 --dominators",
    .options = {options, tl_snapshot_options, tl_row_options, tl_symbol_options, tl_format_options,
                tl_common_options},
    .run = run,
};
