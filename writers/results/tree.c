#include "writers/results/tree.h"

#include "writers/results/profile.h"
#include "writers/text/tree_lines.h"

// The nodes that one row shows: one, or in text a function's calls of itself with nothing branching off.
typedef struct {
    size_t first, count;
    int64_t self_weight;
} tree_row;

// A stray sample that stops part of the way down does not break the row.
static bool is_mostly_inlined(const tl_tree_node *node) {
    return node->inlined_weight > node->total.weight / 2;
}

static bool continues_recursion(const tl_call_tree *tree, size_t first, size_t index) {
    const double least_share_of_first = 0.95;
    const tl_tree_node *top = &tree->nodes.items[first], *node = &tree->nodes.items[index];
    return node->parent + 1 == index && node->is_last_child && node->function == top->function &&
           (double)node->total.weight >= least_share_of_first * (double)top->total.weight;
}

static tree_row row_at(const tl_call_tree *tree, size_t first, bool folds) {
    tree_row row = {first, 1, tree->nodes.items[first].self.weight};
    while (folds && first + row.count < tree->nodes.count &&
           continues_recursion(tree, first, first + row.count))
        row.self_weight += tree->nodes.items[first + row.count++].self.weight;
    return row;
}

// `below` holds, by node, what the rows under it start with.
static const char *draw_lines(tl_arena *arena, const tl_call_tree *tree, tree_row row, const char **below) {
    const tl_tree_node *node = &tree->nodes.items[row.first];
    return tl_tree_lines(arena, node->parent == TL_NONE ? NULL : below[node->parent],
                         node->parent + 1 == row.first, node->is_last_child,
                         &below[row.first + row.count - 1]);
}

static tl_table empty_table(tl_arena *arena, const tl_profile *profile) {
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
        {"display", NULL, .kind = TL_CELL_NAME},
        {"inlined", NULL, .kind = TL_CELL_FLAG},
    };
    return tl_table_copying(arena, columns, TL_COUNT_OF(columns));
}

static void add_row(tl_table *table, const tl_tree_result *result, tree_row row, tl_cell label) {
    const tl_profile *profile = &result->profile;
    const tl_call_tree *tree = &result->tree;
    const tl_tree_node *node = &tree->nodes.items[row.first];
    const tl_function *function = &profile->functions.items[node->function];
    tl_add_integer(table, (int64_t)row.first);
    tl_add_cell(table, (tl_cell){.missing = node->parent == TL_NONE, .integer = node->parent});
    tl_add_integer(table, node->depth);
    tl_add_text(table, function->name);
    tl_add_text(table, function->module);
    tl_add_text(table, function->signature);
    tl_add_integer(table, node->total.weight);
    tl_add_number(table, tl_share(profile, node->total, tree->whole));
    tl_add_integer(table, row.self_weight);
    tl_add_number(table, tl_share(profile, node->self, tree->whole));
    tl_add_integer(table, tl_sample_count(profile, node->total));
    tl_add_integer(table, tl_sample_count(profile, node->self));
    tl_add_cell(table, label);
    tl_add_location(table, function->file, function->line);
    tl_add_text(table, function->display);
    tl_add_integer(table, is_mostly_inlined(node));
}

// Returns how many nodes the rows cover.
static size_t fill_table(const tl_printer *printer, const tl_tree_result *result, size_t row_limit,
                         tl_table *table) {
    tl_arena *arena = printer->arena;
    const tl_call_tree *tree = &result->tree;
    const char **names = tl_profile_display_names(arena, &result->profile);
    const char **below = TL_NEW(arena, const char *, tree->nodes.count);
    size_t next = 0;
    for (size_t rows = 0; rows < row_limit && next < tree->nodes.count && tl_ok(arena->diag); rows++) {
        tree_row row = row_at(tree, next, printer->format == TL_FORMAT_TEXT);
        const char *name = tl_function_label(arena, names[tree->nodes.items[next].function],
                                             is_mostly_inlined(&tree->nodes.items[next]));
        if (row.count > 1) name = tl_format(arena, "%s ×%zu", name, row.count);
        add_row(table, result, row,
                (tl_cell){.prefix = draw_lines(arena, tree, row, below), .text = name ? name : ""});
        next += row.count;
    }
    return next;
}

static void write_json(const tl_printer *printer, const tl_tree_result *result, const tl_table *table,
                       bool truncated) {
    tl_json json = tl_begin_result(printer);
    tl_json_profile_basis(&json, &result->profile, result->tree.whole);
    tl_json_string(&json, "direction", result->shows_callers ? "callers" : "callees");
    tl_json_bool(&json, "truncated", truncated);
    tl_json_table(&json, "nodes", table);
    tl_end_result(printer, &json);
}

void tl_write_tree(const tl_printer *printer, const tl_tree_result *result, size_t row_limit) {
    const tl_call_tree *tree = &result->tree;
    tl_table table = empty_table(printer->arena, &result->profile);
    bool truncated = fill_table(printer, result, row_limit, &table) < tree->nodes.count || tree->truncated;
    if (printer->format == TL_FORMAT_JSON) {
        write_json(printer, result, &table, truncated);
        return;
    }
    tl_write_profile_heading(printer, &result->profile, tree->whole);
    if (result->shows_callers && tree->nodes.count)
        tl_write_note(printer, "Each function is called by those below it.");
    tl_write_table(printer, &table);
    if (truncated) tl_write_note(printer, "Some branches are left out; see --min-share, --depth and -n.");
}
