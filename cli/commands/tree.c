#include "analyzer/profile/call_tree.h"
#include "cli/inputs.h"
#include "cli/output/profile.h"
#include "writers/text/tree_lines.h"

static const double DEFAULT_LEAST_SHARE = 0.01;

static const tl_option options[] = {
    {"callers", 0, "PATTERN", "Start at the functions that match, and show who calls them"},
    {"min-share", 0, "PERCENT", "Leave out smaller branches (default 1%); 0 shows all"},
    {"depth", 0, "N", "Show this many levels; 0 shows all"},
    {0},
};

static const char *draw_lines(tl_arena *arena, const tl_call_tree *tree, size_t index, const char **below) {
    const tl_tree_node *node = &tree->nodes.items[index];
    return tl_tree_lines(arena, node->parent == TL_NONE ? NULL : below[node->parent],
                         node->parent + 1 == index, node->is_last_child, &below[index]);
}

// How many rows from `first` on are one function that calls itself, with nothing branching off.
static size_t count_repeats(const tl_call_tree *tree, size_t first, size_t rows) {
    const tl_tree_node *nodes = tree->nodes.items;
    size_t end = first + 1;
    while (end < rows && nodes[end].parent + 1 == end && nodes[end].is_last_child &&
           nodes[end].function == nodes[first].function &&
           nodes[end].total.weight == nodes[first].total.weight)
        end++;
    return end - first;
}

static tl_table make_table(tl_cli *cli, const tl_profile *profile, const tl_call_tree *tree, size_t rows) {
    tl_cell_kind weight = tl_metric_describe(profile->metric)->kind;
    const tl_column columns[] = {
        {"id", NULL, .kind = TL_CELL_ID},
        {"parent", NULL, .kind = TL_CELL_ID},
        {"depth", NULL, .kind = TL_CELL_ID},
        {"name", NULL, .kind = TL_CELL_NAME},
        {"module", NULL, .kind = TL_CELL_NAME},
        {"signature", NULL, .kind = TL_CELL_NAME},
        {"total", "Total", .kind = weight},
        {"total_share", "Share", .kind = TL_CELL_HEAT},
        {"self", "Self", .kind = weight},
        {"self_share", NULL, .kind = TL_CELL_SHARE},
        {"total_samples", NULL, .kind = TL_CELL_COUNT},
        {"self_samples", NULL, .kind = TL_CELL_COUNT},
        {NULL, "Function", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_table table = tl_table_copying(cli->arena, columns, TL_COUNT_OF(columns));
    const char **names = tl_profile_distinct_names(cli->arena, profile),
               **below = TL_NEW(cli->arena, const char *, rows);
    for (size_t i = 0; i < rows && tl_ok(cli->diag); i++) {
        size_t repeats = tl_chosen_format(cli) == TL_FORMAT_TEXT ? count_repeats(tree, i, rows) : 1;
        const char *lines = draw_lines(cli->arena, tree, i, below);
        below[i + repeats - 1] = below[i];
        i += repeats - 1;
        const tl_tree_node *node = &tree->nodes.items[i];
        const tl_function *function = &profile->functions.items[node->function];
        tl_add_integer(&table, (int64_t)i);
        tl_add_cell(&table, (tl_cell){.missing = node->parent == TL_NONE, .integer = node->parent});
        tl_add_integer(&table, node->depth);
        tl_add_text(&table, function->name);
        tl_add_text(&table, function->module);
        tl_add_text(&table, function->signature);
        tl_add_integer(&table, node->total.weight);
        tl_add_number(&table, tl_share(profile, node->total, tree->whole));
        tl_add_integer(&table, node->self.weight);
        tl_add_number(&table, tl_share(profile, node->self, tree->whole));
        tl_add_integer(&table, tl_sample_count(profile, node->total));
        tl_add_integer(&table, tl_sample_count(profile, node->self));
        const char *name = repeats > 1 ? tl_format(cli->arena, "%s ×%zu", names[node->function], repeats)
                                       : names[node->function];
        tl_add_cell(&table, (tl_cell){.prefix = lines, .text = name ? name : ""});
        tl_add_location(&table, function->file, function->line);
    }
    return table;
}

static bool run(tl_cli *cli) {
    const char *callers = tl_joined_patterns(cli, "callers");
    size_t rows = tl_row_limit(cli, 0);
    // Asking for all rows means all branches too.
    bool wants_all = tl_flag(cli, "rows") && rows == SIZE_MAX, json = tl_chosen_format(cli) == TL_FORMAT_JSON;
    tl_tree_options shape = {.least_share =
                                 tl_arg_percent(cli, "min-share", wants_all ? 0 : DEFAULT_LEAST_SHARE),
                             .most_depth = (uint32_t)tl_arg_count(cli, "depth", 0, UINT32_MAX)};
    if (!shape.most_depth) shape.most_depth = UINT32_MAX;
    tl_profile profile;
    tl_call_tree tree;
    if (!tl_load_profile(cli, &profile) ||
        (callers && !(shape.callers_of = tl_match_functions(cli->arena, &profile, "--callers", callers))) ||
        !tl_build_call_tree(cli->arena, &profile, &shape, &tree))
        return false;

    bool truncated = tree.truncated || rows < tree.nodes.count;
    tl_table table = make_table(cli, &profile, &tree, TL_MIN(rows, tree.nodes.count));
    if (json) {
        tl_json out = tl_begin_json(cli);
        tl_json_profile_basis(&out, &profile, tree.whole);
        tl_json_string(&out, "direction", callers ? "callers" : "callees");
        tl_json_bool(&out, "truncated", truncated);
        tl_json_table(&out, "nodes", &table);
        tl_end_json(cli, &out);
        return tl_ok(cli->diag);
    }
    tl_print_profile_heading(cli, &profile, tree.whole);
    if (callers && tree.nodes.count) tl_print_note(cli, "Each function is called by those below it.");
    tl_print_table(cli, &table);
    if (truncated) tl_print_note(cli, "Some branches are left out; see --min-share, --depth and -n.");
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
