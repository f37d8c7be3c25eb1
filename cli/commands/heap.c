#include "analyzer/heap/groups.h"
#include "analyzer/heap/summary.h"
#include "analyzer/pattern.h"
#include "cli/heap_input.h"
#include "cli/heap_output.h"
#include "cli/symbol_input.h"
#include "writers/text/tree_lines.h"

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

typedef struct {
    tl_cli *cli;
    tl_heap_grouping grouping;
    int order;
    size_t rows;
    tl_pattern *focus, *ignore;
    double least_share;
    uint64_t depth;
} heap_request;

static int compare_by_bytes(const void *a, const void *b) {
    const tl_heap_type *x = a, *y = b;
    if (x->bytes != y->bytes) return TL_COMPARE(y->bytes, x->bytes);
    int by_name = strcmp(x->name, y->name);
    return by_name ? by_name : TL_COMPARE(x->key, y->key);
}

static int compare_by_retained(const void *a, const void *b) {
    const tl_heap_type *x = a, *y = b;
    return x->retained_bytes != y->retained_bytes ? TL_COMPARE(y->retained_bytes, x->retained_bytes)
                                                  : compare_by_bytes(a, b);
}

static int compare_by_count(const void *a, const void *b) {
    const tl_heap_type *x = a, *y = b;
    return x->count != y->count ? TL_COMPARE(y->count, x->count) : compare_by_bytes(a, b);
}

static double share_of(const tl_heap *heap, int64_t bytes) {
    return heap->snapshot.bytes ? (double)bytes / (double)heap->snapshot.bytes : 0;
}

static void print_result(tl_cli *cli, const tl_heap *heap, const char *key, const tl_table *table,
                         const char *left_out) {
    if (tl_chosen_format(cli) != TL_FORMAT_JSON) {
        tl_print_snapshot_heading(cli, heap);
        tl_print_table(cli, table);
        if (left_out) tl_print_note(cli, "%s", left_out);
        return;
    }
    tl_json json = tl_begin_json(cli);
    tl_json_snapshot(&json, heap);
    tl_json_integer(&json, "objects", heap->snapshot.objects);
    tl_json_integer(&json, "bytes", heap->snapshot.bytes);
    tl_json_unsigned(&json, "references", heap->edge_starts[heap->object_count]);
    tl_json_bool(&json, "truncated", left_out);
    tl_json_table(&json, key, table);
    tl_end_json(cli, &json);
}

static bool show_groups(const heap_request *request, const tl_heap *heap, const bool *included) {
    static const char *const keys[] = {"types", "namespaces", "roots"}, *const titles[] = {
                                                                            "Type", "Namespace", "Root"};
    static int (*const orders[])(const void *, const void *) = {compare_by_bytes, compare_by_retained,
                                                                compare_by_count};
    tl_cli *cli = request->cli;
    tl_heap_type_array groups;
    if (!tl_group_heap(cli->arena, heap, request->grouping, included, &groups)) return false;
    TL_SORT(&groups, orders[request->order]);
    size_t rows = TL_MIN(request->rows, groups.count);
    bool by_type = request->grouping == TL_BY_TYPE, has_anchors = false;
    for (size_t i = 0; i < rows; i++) has_anchors |= groups.items[i].file != NULL;
    const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},
        {by_type ? "module" : NULL, NULL, .kind = TL_CELL_NAME},
        {"count", "Objects", .kind = TL_CELL_COUNT},
        {"bytes", "Size", .kind = TL_CELL_BYTES},
        {"share", "Share", .kind = TL_CELL_HEAT, .optional = true},
        {"retained_bytes", "Retained", .kind = TL_CELL_BYTES},
        {NULL, titles[request->grouping], .kind = TL_CELL_NAME},
        {NULL, has_anchors ? "Source" : NULL, .kind = TL_CELL_NAME, .optional = true},
        {by_type ? "file" : NULL, NULL, .kind = TL_CELL_NAME},
        {by_type ? "line" : NULL, NULL, .kind = TL_CELL_ID},
    };
    tl_table table = TL_TABLE(cli->arena, columns);
    for (const tl_heap_type *group = groups.items; tl_row_count(&table) < rows && tl_ok(cli->diag); group++) {
        tl_add_text(&table, group->name);
        tl_add_text(&table, group->module);
        tl_add_integer(&table, group->count);
        tl_add_integer(&table, group->bytes);
        tl_add_number(&table, share_of(heap, group->bytes));
        tl_add_cell(&table, (tl_cell){.missing = !heap->snapshot.complete, .integer = group->retained_bytes});
        tl_add_text(&table, group->name);
        tl_add_text(&table, tl_show_anchor(cli->arena, group));
        tl_add_location(&table, group->file, group->line);
    }
    const char *left_out = rows < groups.count ? tl_format(cli->arena, "%s more; -n 0 shows all.",
                                                           tl_show_count((int64_t)(groups.count - rows)).text)
                                               : NULL;
    if (tl_ok(cli->diag)) print_result(cli, heap, keys[request->grouping], &table, left_out);
    return tl_ok(cli->diag);
}

// As in a profile: --focus keeps the branches that pass through a match, and --ignore cuts at one.
static bool *choose_holders(const heap_request *request, const tl_heap *heap, const tl_path_tree *tree,
                            bool *truncated) {
    const tl_heap_path *paths = tree->paths.items;
    tl_arena *arena = request->cli->arena;
    bool *shown = TL_NEW(arena, bool, tree->paths.count), *cut = TL_NEW(arena, bool, tree->paths.count);
    if (!shown || !cut) return NULL;
    for (size_t i = 0; i < tree->paths.count; i++) {
        const char *name = paths[i].depth ? heap->types.items[paths[i].type].name : paths[i].root;
        cut[i] = (paths[i].depth && cut[paths[i].parent]) ||
                 (request->ignore && tl_pattern_matches(request->ignore, name));
        shown[i] = !cut[i] && (!request->focus || (paths[i].depth && shown[paths[i].parent]) ||
                               tl_pattern_matches(request->focus, name));
    }
    for (size_t i = tree->paths.count; i--;) {
        bool is_minor = share_of(heap, paths[i].total_bytes) < request->least_share;
        if (shown[i] && is_minor) shown[i] = false, *truncated = true;
        if (shown[i] && paths[i].depth) shown[paths[i].parent] = true;
        if (shown[i] && request->depth && paths[i].depth >= request->depth)
            shown[i] = false, *truncated = true;
    }
    return shown;
}

static void add_holder(tl_table *table, const tl_heap *heap, const tl_heap_summary *summary,
                       const tl_heap_path *path, const char *lines) {
    const tl_heap_type *type =
        path->depth ? &summary->types.items[path->type] : &(tl_heap_type){.name = path->root};
    tl_add_integer(table, path->depth);
    tl_add_text(table, type->name);
    tl_add_integer(table, path->total_bytes);
    tl_add_number(table, share_of(heap, path->total_bytes));
    tl_add_cell(table, (tl_cell){.missing = !path->depth, .integer = path->count});
    tl_add_cell(table, (tl_cell){.missing = !path->depth, .integer = path->bytes});
    tl_add_integer(table, path->total_count);
    tl_add_integer(table, path->repeats || path->elided);
    const char *name = path->depth ? tl_short_type_name(table->arena, type->name) : type->name;
    if (name)
        name = tl_format(table->arena, "%s%s%s", path->elided ? TL_ELIDED_STEPS " " : "", name,
                         path->repeats ? " (linked)" : "");
    tl_add_cell(table, (tl_cell){.prefix = lines, .text = name});
    tl_add_location(table, type->file, type->line);
}

static uint32_t first_shown(const tl_heap_path *paths, const bool *shown, uint32_t path) {
    while (path != TL_NONE && !shown[path]) path = paths[path].next_sibling;
    return path;
}

static bool show_holders(const heap_request *request, const tl_heap *heap) {
    static const tl_column columns[] = {
        {"id", NULL, .kind = TL_CELL_ID},
        {"parent", NULL, .kind = TL_CELL_ID},
        {"depth", NULL, .kind = TL_CELL_ID},
        {"name", NULL, .kind = TL_CELL_NAME},
        {"retained_bytes", "Retained", .kind = TL_CELL_BYTES},
        {"retained_share", "Share", .kind = TL_CELL_HEAT},
        {"count", "Objects", .kind = TL_CELL_COUNT},
        {"bytes", "Size", .kind = TL_CELL_BYTES, .optional = true},
        {"retained_objects", NULL, .kind = TL_CELL_COUNT},
        {"folded", NULL, .kind = TL_CELL_FLAG},
        {NULL, "Holder", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_cli *cli = request->cli;
    tl_heap_summary summary;
    bool truncated = false;
    if (!tl_summarize_heap(cli->arena, heap, TL_SUMMARY_HOLDERS, &summary)) return false;
    const tl_heap_path *paths = summary.holders.paths.items;
    const bool *shown = choose_holders(request, heap, &summary.holders, &truncated);
    uint32_t *row_of = TL_NEW(cli->arena, uint32_t, summary.holders.paths.count);
    const char **below = TL_NEW(cli->arena, const char *, summary.holders.paths.count);
    if (!tl_ok(cli->diag)) return false;
    tl_table table = TL_TABLE(cli->arena, columns);
    uint32_t at = first_shown(paths, shown, summary.holders.first_root);
    for (uint32_t row = 0; at != TL_NONE && row < request->rows && tl_ok(cli->diag); row++) {
        uint32_t parent = paths[at].parent;
        tl_add_integer(&table, row_of[at] = row);
        tl_add_cell(&table, (tl_cell){.missing = parent == TL_NONE,
                                      .integer = parent == TL_NONE ? 0 : row_of[parent]});
        add_holder(&table, heap, &summary, &paths[at],
                   tl_tree_lines(cli->arena, parent == TL_NONE ? NULL : below[parent],
                                 parent != TL_NONE && row_of[parent] + 1 == row,
                                 first_shown(paths, shown, paths[at].next_sibling) == TL_NONE, &below[at]));
        uint32_t next = first_shown(paths, shown, paths[at].first_child);
        for (; next == TL_NONE && at != TL_NONE; at = paths[at].parent)
            next = first_shown(paths, shown, paths[at].next_sibling);
        at = next;
    }
    if (tl_ok(cli->diag))
        print_result(cli, heap, "dominators", &table,
                     truncated || at != TL_NONE
                         ? "Some holders are left out; see --min-share, --depth and -n."
                         : NULL);
    return tl_ok(cli->diag);
}

static bool show_heap(void *context, const tl_heap *heap) {
    const heap_request *request = context;
    tl_cli *cli = request->cli;
    if (tl_flag(cli, "dominators")) return show_holders(request, heap);
    bool *included = TL_NEW(cli->arena, bool, heap->types.count), any = false;
    for (size_t i = 0; included && i < heap->types.count; i++) {
        const char *name = heap->types.items[i].name;
        any |= included[i] = (!request->focus || tl_pattern_matches(request->focus, name)) &&
                             !(request->ignore && tl_pattern_matches(request->ignore, name));
    }
    if (!any && heap->types.count) tl_warn(cli->diag, "NO_MATCH", "--focus and --ignore leave no type.");
    return tl_ok(cli->diag) && show_groups(request, heap, included);
}

static bool run(tl_cli *cli) {
    bool as_tree = tl_flag(cli, "dominators");
    const char *focus = tl_arg(cli, "focus"), *ignore = tl_arg(cli, "ignore");
    heap_request request = {.cli = cli,
                            .grouping = (tl_heap_grouping)tl_arg_choice(cli, "by", TL_BY_TYPE),
                            .order = tl_arg_choice(cli, "sort", 0),
                            .rows = tl_row_limit(cli, as_tree ? 0 : DEFAULT_ROWS),
                            .focus = focus ? tl_pattern_new(cli->arena, "--focus", focus) : NULL,
                            .ignore = ignore ? tl_pattern_new(cli->arena, "--ignore", ignore) : NULL,
                            .depth = tl_arg_count(cli, "depth", 0, UINT32_MAX)};
    bool wants_all = focus || (tl_flag(cli, "rows") && request.rows == SIZE_MAX);
    request.least_share = tl_arg_percent(cli, "min-share", wants_all ? 0 : DEFAULT_LEAST_SHARE);
    tl_chosen_format(cli);
    if (as_tree ? tl_flag(cli, "by") || tl_flag(cli, "sort")
                : tl_flag(cli, "min-share") || tl_flag(cli, "depth"))
        tl_fail(cli->diag, TL_ERROR_USAGE,
                "--by and --sort are for the table, and --min-share and --depth for --dominators.");
    bool ok = tl_ok(cli->diag) && tl_require_inputs(cli) &&
              tl_visit_chosen_heap(cli, cli->operands.items, cli->operands.count, false, show_heap, &request);
    tl_pattern_free(request.focus);
    tl_pattern_free(request.ignore);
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
