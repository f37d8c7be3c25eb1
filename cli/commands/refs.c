#include "analyzer/heap/retention.h"
#include "cli/inputs.h"
#include "cli/output/heap.h"
#include "writers/heap/dot.h"
#include "writers/text/tree_lines.h"

#include <inttypes.h>

enum {
    DEFAULT_ROWS = 10,
    LEAST_NODES = 4,
    FORMAT_DOT = TL_FORMAT_OWN
};

static const tl_option options[] = {
    {"graph", 0, NULL, "Also draw the object graph as a tree; JSON and dot always have it"},
    {"nodes", 0, "N", "The object graph's budget (default 200); a quarter may be instances"},
    {"depth", 0, "N", "Follow this many references back from an instance (default 6)"},
    {"format", 0, TL_TABLE_FORMATS "|dot", "How to print the result; dot is the object graph, for Graphviz"},
    {0},
};

typedef struct {
    tl_cli *cli;
    const char *type;
    tl_retention_budget budget;
    size_t rows;
    tl_retention retention;
} refs_request;

static tl_table type_table(const refs_request *request) {
    static const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},   {"module", NULL, .kind = TL_CELL_NAME},
        {"count", NULL, .kind = TL_CELL_COUNT}, {"bytes", NULL, .kind = TL_CELL_BYTES},
        {"file", NULL, .kind = TL_CELL_NAME},   {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_table table = TL_TABLE(request->cli->arena, columns);
    TL_EACH(const tl_heap_type, type, &request->retention.types) {
        tl_add_text(&table, type->name);
        tl_add_text(&table, type->module);
        tl_add_integer(&table, type->count);
        tl_add_integer(&table, type->bytes);
        tl_add_location(&table, type->file, type->line);
    }
    return table;
}

static tl_table path_table(const refs_request *request) {
    static const tl_column columns[] = {
        {"root", NULL, .kind = TL_CELL_NAME},          {"chain", NULL, .kind = TL_CELL_LIST},
        {"objects", "Objects", .kind = TL_CELL_COUNT}, {"bytes", "Size", .kind = TL_CELL_BYTES},
        {"folded", NULL, .kind = TL_CELL_FLAG},        {NULL, "Path from a root", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(request->cli->arena, columns);
    for (size_t i = 0; i < TL_MIN(request->rows, request->retention.paths.count); i++) {
        const tl_retention_path *path = &request->retention.paths.items[i];
        tl_add_text(&table, path->root);
        tl_add_cell(&table, (tl_cell){.list = path->chain});
        tl_add_integer(&table, path->objects);
        tl_add_integer(&table, path->bytes);
        tl_add_integer(&table, path->folded);
        tl_add_text(&table, tl_show_chain(table.arena, path->root, path->chain));
    }
    return table;
}

static const char *node_caption(tl_arena *arena, const tl_retention_node *node) {
    const char *name = node->depth ? tl_short_type_name(arena, node->name) : node->name;
    if (!name || !node->skipped) return name;
    return tl_format(arena, "(%s more) " TL_ELIDED_STEPS " %s", tl_show_count(node->skipped).text, name);
}

static tl_table node_table(const refs_request *request, const tl_heap *heap) {
    static const tl_column columns[] = {
        {"id", NULL, .kind = TL_CELL_ID},
        {"parent", NULL, .kind = TL_CELL_ID},
        {"kind", NULL, .kind = TL_CELL_TEXT},
        {"name", NULL, .kind = TL_CELL_NAME},
        {"address", "Address", .kind = TL_CELL_TEXT, .optional = true},
        {"bytes", "Size", .kind = TL_CELL_BYTES},
        {"retained_bytes", "Retained", .kind = TL_CELL_BYTES},
        {NULL, "Object", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_arena *arena = request->cli->arena;
    const tl_retention_node *nodes = request->retention.nodes.items;
    size_t count = request->retention.nodes.count;
    tl_table table = TL_TABLE(arena, columns);
    size_t *last_child = TL_NEW(arena, size_t, count);
    const char **below = TL_NEW(arena, const char *, count);
    for (size_t i = 0; last_child && i < count; i++)
        if (nodes[i].depth) last_child[nodes[i].parent] = i;
    for (size_t i = 0; last_child && below && i < count; i++) {
        const tl_retention_node *node = &nodes[i];
        bool is_root = !node->depth;
        tl_add_integer(&table, (int64_t)i);
        tl_add_cell(&table, (tl_cell){.missing = is_root, .integer = node->parent});
        tl_add_text(&table, is_root ? "root" : node->is_instance ? "instance" : "holder");
        tl_add_text(&table, node->name);
        tl_add_text(&table, node->address ? tl_format(arena, "0x%" PRIx64, node->address) : NULL);
        tl_add_cell(&table, (tl_cell){.missing = is_root, .integer = node->bytes});
        tl_add_cell(&table, (tl_cell){.missing = is_root || !heap->snapshot.complete,
                                      .integer = node->retained_bytes});
        const char *lines =
            tl_tree_lines(arena, is_root ? NULL : below[node->parent], node->parent + (size_t)1 == i,
                          !is_root && last_child[node->parent] == i, &below[i]);
        tl_add_cell(&table, (tl_cell){.prefix = lines, .text = node_caption(arena, node)});
        tl_add_location(&table, node->file, node->line);
    }
    return table;
}

static void print_json(const refs_request *request, const tl_heap *heap) {
    tl_cli *cli = request->cli;
    const tl_retention *retention = &request->retention;
    tl_table types = type_table(request), paths = path_table(request), nodes = node_table(request, heap);
    if (!tl_ok(cli->diag)) return;
    tl_json json = tl_begin_json(cli);
    tl_json_snapshot(&json, heap);
    tl_json_table(&json, "types", &types);
    tl_json_integer(&json, "instances", retention->instances);
    tl_json_integer(&json, "bytes", retention->bytes);
    tl_json_cell(&json, "retained_bytes", TL_CELL_BYTES,
                 &(tl_cell){.missing = !heap->snapshot.complete, .integer = retention->retained_bytes});
    tl_json_bool(&json, "truncated", retention->truncated || request->rows < retention->paths.count);
    tl_json_table(&json, "paths", &paths);
    tl_json_table(&json, "nodes", &nodes);
    tl_json_begin_array(&json, "edges");
    TL_EACH(const tl_retention_edge, edge, &retention->edges) {
        tl_json_begin_object(&json, NULL);
        tl_json_integer(&json, "from", edge->from);
        tl_json_integer(&json, "to", edge->to);
        tl_json_integer(&json, "skipped", edge->skipped);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_json(cli, &json);
}

static void print_path(tl_cli *cli, const tl_retention_path *path) {
    tl_print_note(cli, "%s object%s, %s%s", tl_show_count(path->objects).text,
                  tl_plural((uint64_t)path->objects), tl_show_bytes(path->bytes).text,
                  path->folded ? " (linked runs are folded)" : "");
    tl_write_string(cli->out, "  ");
    tl_write_plain(cli->out, path->root);
    for (const char **name = path->chain; *name; name++) {
        const char *shown = tl_short_type_name(cli->arena, *name);
        tl_write_string(cli->out, "\n  → ");
        if (shown) tl_write_plain(cli->out, shown);
    }
    tl_write_char(cli->out, '\n');
}

static void print_paths(const refs_request *request) {
    const tl_retention *retention = &request->retention;
    tl_table table = path_table(request);
    int64_t objects_left = 0;
    for (size_t i = 0; i < retention->paths.count; i++)
        if (i >= request->rows)
            objects_left += retention->paths.items[i].objects;
        else if (tl_chosen_format(request->cli) == TL_FORMAT_TEXT)
            print_path(request->cli, &retention->paths.items[i]);
    if (tl_chosen_format(request->cli) != TL_FORMAT_TEXT) tl_print_table(request->cli, &table);
    if (request->rows < retention->paths.count)
        tl_print_note(request->cli, "%s more on %zu other paths; -n 0 shows all.",
                      tl_show_count(objects_left).text, retention->paths.count - request->rows);
}

static void print_report(const refs_request *request, const tl_heap *heap) {
    tl_cli *cli = request->cli;
    const tl_retention *retention = &request->retention;
    const tl_heap_type *first = retention->types.items;
    const char *anchor = retention->types.count == 1 ? tl_show_anchor(cli->arena, first) : NULL;
    const char *subject = anchor ? tl_format(cli->arena, "%s (%s)", first->name, anchor) : first->name;
    if (retention->types.count > 1)
        subject = tl_format(cli->arena, "%zu types match %s", retention->types.count, request->type);
    if (!subject) return;
    tl_print_snapshot_heading(cli, heap);
    tl_print_heading(cli, "%s: %s instance%s, %s%s%s", subject, tl_show_count(retention->instances).text,
                     tl_plural((uint64_t)retention->instances), tl_show_bytes(retention->bytes).text,
                     heap->snapshot.complete ? ", retaining " : "",
                     heap->snapshot.complete ? tl_show_bytes(retention->retained_bytes).text : "");
    print_paths(request);
    if (tl_chosen_format(cli) == TL_FORMAT_CSV) return;
    if (!tl_flag(cli, "graph") && !tl_flag(cli, "nodes") && !tl_flag(cli, "depth")) {
        tl_print_note(cli, "--graph shows the objects themselves.");
        return;
    }
    tl_table nodes = node_table(request, heap);
    tl_print_table(cli, &nodes);
    if (retention->truncated) tl_print_note(cli, "The graph is truncated; see --nodes and --depth.");
}

static bool explain(refs_request *request, const tl_heap *heap) {
    tl_cli *cli = request->cli;
    const bool *chosen = tl_choose_types(cli->arena, heap, request->type);
    if (!chosen || !tl_explain_retention(cli->arena, heap, chosen, request->budget, &request->retention))
        return false;
    int format = (int)tl_chosen_format(cli);
    if (format == FORMAT_DOT)
        tl_write_retention_dot(cli->out, &request->retention, heap->snapshot.complete);
    else
        (format == TL_FORMAT_JSON ? print_json : print_report)(request, heap);
    return tl_ok(cli->diag);
}

static bool run(tl_cli *cli) {
    tl_result_format format = tl_chosen_format(cli);
    refs_request request = {.cli = cli, .budget = TL_DEFAULT_RETENTION_BUDGET};
    request.rows =
        tl_row_limit(cli, format == TL_FORMAT_TEXT || format == TL_FORMAT_MARKDOWN ? DEFAULT_ROWS : 0);
    request.budget.nodes = (uint32_t)tl_arg_count(cli, "nodes", request.budget.nodes, INT32_MAX);
    request.budget.depth = (uint32_t)tl_arg_count(cli, "depth", request.budget.depth, INT32_MAX);
    if (!request.budget.depth) request.budget.depth = INT32_MAX;
    if (request.budget.nodes < LEAST_NODES) tl_bad_value(cli, "nodes", "a number of 4 or more");
    if (cli->operands.count < 2 || !TL_LAST(&cli->operands)[0])
        tl_fail(cli->diag, TL_ERROR_USAGE,
                "refs needs a file and a type, as in `tracelift refs app.gcdump Session`.");
    if (!tl_ok(cli->diag)) return false;
    request.type = cli->operands.items[--cli->operands.count];
    const tl_heap *heap = tl_load_heap(cli, TL_NEED_ADDRESSES);
    return heap && explain(&request, heap);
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
