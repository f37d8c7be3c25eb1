#include "writers/results/refs.h"

#include "writers/heap/dot.h"
#include "writers/heap/wording.h"
#include "writers/results/snapshots.h"
#include "writers/text/tree_lines.h"

#include <inttypes.h>

static tl_table type_table(const tl_printer *printer, const tl_refs_view *view) {
    static const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},   {"module", NULL, .kind = TL_CELL_NAME},
        {"count", NULL, .kind = TL_CELL_COUNT}, {"bytes", NULL, .kind = TL_CELL_BYTES},
        {"file", NULL, .kind = TL_CELL_NAME},   {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    TL_EACH(const tl_heap_type, type, &view->retention->types) {
        tl_add_text(&table, type->name);
        tl_add_text(&table, type->module);
        tl_add_integer(&table, type->count);
        tl_add_integer(&table, type->bytes);
        tl_add_location(&table, type->file, type->line);
    }
    return table;
}

static tl_table path_table(const tl_printer *printer, const tl_refs_view *view) {
    static const tl_column columns[] = {
        {"root", NULL, .kind = TL_CELL_NAME},          {"chain", NULL, .kind = TL_CELL_LIST},
        {"objects", "Objects", .kind = TL_CELL_COUNT}, {"bytes", "Size", .kind = TL_CELL_BYTES},
        {"folded", NULL, .kind = TL_CELL_FLAG},        {NULL, "Path from a root", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(printer->arena, columns);
    for (size_t i = 0; i < TL_MIN(view->rows, view->retention->paths.count); i++) {
        const tl_retention_path *path = &view->retention->paths.items[i];
        tl_add_text(&table, path->path.root);
        tl_add_cell(&table, (tl_cell){.list = tl_path_type_names(table.arena, &path->path)});
        tl_add_integer(&table, path->objects);
        tl_add_integer(&table, path->bytes);
        tl_add_integer(&table, path->folded);
        tl_add_text(&table, tl_show_path(table.arena, &path->path));
    }
    return table;
}

static const char *node_caption(tl_arena *arena, const tl_retention_node *node) {
    const char *name = node->depth ? tl_short_type_name(arena, node->name) : node->name;
    if (name && node->field) return tl_format(arena, "%s: %s", node->field->name, name);
    if (!name || !node->skipped) return name;
    return tl_format(arena, "(%s more) " TL_ELIDED_STEPS " %s", tl_show_count(node->skipped).text, name);
}

static tl_table node_table(const tl_printer *printer, const tl_refs_view *view) {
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
    tl_arena *arena = printer->arena;
    const tl_retention_node *nodes = view->retention->nodes.items;
    size_t count = view->retention->nodes.count;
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
        tl_add_cell(&table, (tl_cell){.missing = is_root || !view->heap->snapshot.complete,
                                      .integer = node->retained_bytes});
        const char *lines =
            tl_tree_lines(arena, is_root ? NULL : below[node->parent], node->parent + (size_t)1 == i,
                          !is_root && last_child[node->parent] == i, &below[i]);
        tl_add_cell(&table, (tl_cell){.prefix = lines, .text = node_caption(arena, node)});
        tl_add_location(&table, node->file, node->line);
    }
    return table;
}

static void json_paths(tl_json *json, const tl_table *table, const tl_retention *retention) {
    tl_json_begin_array(json, "paths");
    for (size_t i = 0; i < tl_row_count(table); i++) {
        tl_json_begin_object(json, NULL);
        tl_json_row(json, table, i);
        tl_json_path_fields(json, &retention->paths.items[i].path);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void print_json(const tl_printer *printer, const tl_refs_view *view) {
    const tl_retention *retention = view->retention;
    tl_table types = type_table(printer, view), paths = path_table(printer, view),
             nodes = node_table(printer, view);
    if (!tl_ok(printer->arena->diag)) return;
    tl_json json = tl_begin_result(printer);
    tl_json_snapshot(&json, view->heap);
    tl_json_table(&json, "types", &types);
    tl_json_integer(&json, "instances", retention->instances);
    tl_json_integer(&json, "bytes", retention->bytes);
    tl_json_cell(&json, "retained_bytes", TL_CELL_BYTES,
                 &(tl_cell){.missing = !view->heap->snapshot.complete, .integer = retention->retained_bytes});
    tl_json_bool(&json, "truncated", retention->truncated || view->rows < retention->paths.count);
    json_paths(&json, &paths, retention);
    tl_json_table(&json, "nodes", &nodes);
    tl_json_begin_array(&json, "edges");
    TL_EACH(const tl_retention_edge, edge, &retention->edges) {
        tl_json_begin_object(&json, NULL);
        tl_json_integer(&json, "from", edge->from);
        tl_json_integer(&json, "to", edge->to);
        if (edge->field) tl_json_string(&json, "field", edge->field->name);
        tl_json_integer(&json, "skipped", edge->skipped);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_result(printer, &json);
}

static void print_path(const tl_printer *printer, const tl_retention_path *path) {
    tl_write_note(printer, "%s object%s, %s%s", tl_show_count(path->objects).text,
                  tl_plural((uint64_t)path->objects), tl_show_bytes(path->bytes).text,
                  path->folded ? " (linked runs are folded)" : "");
    tl_write_string(printer->out, "  ");
    tl_write_plain(printer->out, tl_show_root(printer->arena, &path->path));
    for (size_t i = 0; i < path->path.length; i++) {
        tl_write_string(printer->out, "\n  → ");
        tl_write_plain(printer->out, tl_show_step(printer->arena, &path->path.steps[i]));
    }
    tl_write_char(printer->out, '\n');
}

static void print_paths(const tl_printer *printer, const tl_refs_view *view) {
    const tl_retention *retention = view->retention;
    tl_table table = path_table(printer, view);
    int64_t objects_left = 0;
    for (size_t i = 0; i < retention->paths.count; i++)
        if (i >= view->rows)
            objects_left += retention->paths.items[i].objects;
        else if (printer->format == TL_FORMAT_TEXT)
            print_path(printer, &retention->paths.items[i]);
    if (printer->format != TL_FORMAT_TEXT) tl_write_table(printer, &table);
    if (view->rows < retention->paths.count)
        tl_write_note(printer, "%s more on %zu other paths; -n 0 shows all.",
                      tl_show_count(objects_left).text, retention->paths.count - view->rows);
}

static void print_report(const tl_printer *printer, const tl_refs_view *view) {
    const tl_retention *retention = view->retention;
    const tl_heap_type *first = retention->types.items;
    const char *anchor = retention->types.count == 1 ? tl_show_anchor(printer->arena, first) : NULL;
    const char *subject = anchor ? tl_format(printer->arena, "%s (%s)", first->name, anchor) : first->name;
    if (retention->types.count > 1)
        subject = tl_format(printer->arena, "%zu types match %s", retention->types.count, view->type);
    if (!subject) return;
    tl_write_snapshot_heading(printer, view->heap);
    tl_write_heading(printer, "%s: %s instance%s, %s%s%s", subject, tl_show_count(retention->instances).text,
                     tl_plural((uint64_t)retention->instances), tl_show_bytes(retention->bytes).text,
                     view->heap->snapshot.complete ? ", retaining " : "",
                     view->heap->snapshot.complete ? tl_show_bytes(retention->retained_bytes).text : "");
    print_paths(printer, view);
    if (printer->format == TL_FORMAT_CSV) return;
    if (!view->shows_graph) {
        tl_write_note(printer, "--graph shows the objects themselves.");
        return;
    }
    tl_table nodes = node_table(printer, view);
    tl_write_table(printer, &nodes);
    if (retention->truncated) tl_write_note(printer, "The graph is truncated; see --nodes and --depth.");
}

void tl_write_refs(const tl_printer *printer, const tl_refs_view *view) {
    if (printer->format == TL_FORMAT_OWN)
        tl_write_retention_dot(printer->out, view->retention, view->heap->snapshot.complete);
    else if (printer->format == TL_FORMAT_JSON)
        print_json(printer, view);
    else
        print_report(printer, view);
}
