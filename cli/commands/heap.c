#include "cli/output/heap.h"
#include "analyzer/heap/summary.h"
#include "analyzer/leaks/groups.h"
#include "analyzer/pattern.h"
#include "cli/inputs.h"
#include "cli/output/holder_table.h"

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
    tl_heap_view view;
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
    size_t rows = TL_MIN(request->view.rows, groups.count);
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
        tl_add_number(&table, tl_share_of_heap(&heap->snapshot, group->bytes));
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

static bool show_holders(const heap_request *request, const tl_heap *heap) {
    tl_cli *cli = request->cli;
    if (!heap->snapshot.complete)
        return tl_fail(cli->diag, TL_ERROR_NO_DATA,
                       "%s is incomplete, so what each object retains is not known. Leave out --dominators, "
                       "or take the snapshot again.",
                       heap->snapshot.name);
    tl_heap_summary summary;
    tl_table table;
    bool truncated = false;
    if (!tl_summarize_heap(cli->arena, heap, TL_SUMMARY_HOLDERS, &summary) ||
        !tl_holder_table(cli->arena, &summary, &request->view, &table, &truncated))
        return false;
    print_result(cli, heap, "dominators", &table,
                 truncated ? "Some holders are left out; see --min-share, --depth and -n." : NULL);
    return tl_ok(cli->diag);
}

static bool show_heap(const heap_request *request, const tl_heap *heap) {
    tl_cli *cli = request->cli;
    if (tl_flag(cli, "dominators")) return show_holders(request, heap);
    bool *included = TL_NEW(cli->arena, bool, heap->types.count), any = false;
    for (size_t i = 0; included && i < heap->types.count; i++) {
        const char *name = heap->types.items[i].name;
        any |= included[i] = (!request->view.focus || tl_pattern_matches(request->view.focus, name)) &&
                             !(request->view.ignore && tl_pattern_matches(request->view.ignore, name));
    }
    if (!any && heap->types.count) tl_warn(cli->diag, "NO_MATCH", "--focus and --ignore leave no type.");
    return tl_ok(cli->diag) && show_groups(request, heap, included);
}

static bool run(tl_cli *cli) {
    bool as_tree = tl_flag(cli, "dominators");
    const char *focus = tl_joined_patterns(cli, "focus"), *ignore = tl_joined_patterns(cli, "ignore");
    heap_request request = {.cli = cli,
                            .grouping = (tl_heap_grouping)tl_arg_choice(cli, "by", TL_BY_TYPE),
                            .order = tl_arg_choice(cli, "sort", 0),
                            .view.rows = tl_row_limit(cli, as_tree ? 0 : DEFAULT_ROWS),
                            .view.focus = focus ? tl_pattern_new(cli->arena, "--focus", focus) : NULL,
                            .view.ignore = ignore ? tl_pattern_new(cli->arena, "--ignore", ignore) : NULL,
                            .view.depth = tl_arg_count(cli, "depth", 0, UINT32_MAX)};
    bool wants_all = focus || (tl_flag(cli, "rows") && request.view.rows == SIZE_MAX);
    request.view.least_share = tl_arg_percent(cli, "min-share", wants_all ? 0 : DEFAULT_LEAST_SHARE);
    tl_chosen_format(cli);
    if (as_tree ? tl_flag(cli, "by") || tl_flag(cli, "sort")
                : tl_flag(cli, "min-share") || tl_flag(cli, "depth"))
        tl_fail(cli->diag, TL_ERROR_USAGE,
                "--by and --sort are for the table, and --min-share and --depth for --dominators.");
    const tl_heap *heap = tl_load_heap(cli, 0);
    bool ok = heap && show_heap(&request, heap);
    tl_pattern_free(request.view.focus);
    tl_pattern_free(request.view.ignore);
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
