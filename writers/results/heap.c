#include "writers/results/heap.h"

#include "writers/heap/process_text.h"
#include "writers/heap/wording.h"
#include "writers/results/snapshots.h"
#include "writers/text/tree_lines.h"

// `left_out` says what a limit has cut; NULL if nothing.
static void print_result(const tl_printer *printer, const tl_heap *heap, const char *key,
                         const tl_table *table, const char *left_out) {
    if (!tl_ok(printer->arena->diag)) return;
    const tl_heap_space *space = &heap->snapshot.space;
    if (printer->format != TL_FORMAT_JSON) {
        tl_write_snapshot_heading(printer, heap);
        tl_write_table(printer, table);
        if (left_out) tl_write_note(printer, "%s", left_out);
        const char *free_space = tl_show_free_space(printer->arena, heap->snapshot.bytes, space->free_bytes);
        if (free_space) tl_write_note(printer, "%s", free_space);
        return;
    }
    tl_json json = tl_begin_result(printer);
    tl_json_snapshot(&json, heap);
    tl_json_integer(&json, "objects", heap->snapshot.objects);
    tl_json_integer(&json, "bytes", heap->snapshot.bytes);
    tl_json_cell(&json, "free_bytes", TL_CELL_BYTES,
                 &(tl_cell){.missing = !space->is_known, .integer = space->free_bytes});
    tl_json_unsigned(&json, "references", heap->edge_starts[heap->object_count]);
    tl_json_bool(&json, "truncated", left_out);
    tl_json_table(&json, key, table);
    tl_end_result(printer, &json);
}

static tl_table empty_group_table(tl_arena *arena, const tl_heap_groups *groups, size_t rows) {
    static const char *const titles[] = {"Type", "Namespace", "Root"};
    bool by_type = groups->grouping == TL_HEAP_BY_TYPE, has_anchors = false;
    for (size_t i = 0; i < rows; i++) has_anchors |= groups->rows.items[i].file != NULL;
    const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},
        {by_type ? "module" : NULL, NULL, .kind = TL_CELL_NAME},
        {"count", "Objects", .kind = TL_CELL_COUNT},
        {"bytes", "Size", .kind = TL_CELL_BYTES},
        {"share", "Share", .kind = TL_CELL_HEAT, .optional = true},
        {"retained_bytes", "Retained", .kind = TL_CELL_BYTES},
        {NULL, titles[groups->grouping], .kind = TL_CELL_NAME},
        {NULL, has_anchors ? "Source" : NULL, .kind = TL_CELL_NAME, .optional = true},
        {by_type ? "file" : NULL, NULL, .kind = TL_CELL_NAME},
        {by_type ? "line" : NULL, NULL, .kind = TL_CELL_ID},
    };
    return tl_table_copying(arena, columns, TL_COUNT_OF(columns));
}

void tl_write_heap_groups(const tl_printer *printer, const tl_heap *heap, const tl_heap_groups *groups,
                          size_t rows) {
    static const char *const keys[] = {"types", "namespaces", "roots"};
    size_t count = TL_MIN(rows, groups->rows.count), more = groups->rows.count - count;
    tl_table table = empty_group_table(printer->arena, groups, count);
    for (size_t i = 0; i < count; i++) {
        const tl_heap_type *group = &groups->rows.items[i];
        tl_add_text(&table, group->name);
        tl_add_text(&table, group->module);
        tl_add_integer(&table, group->count);
        tl_add_integer(&table, group->bytes);
        tl_add_number(&table, tl_share_of_heap(&heap->snapshot, group->bytes));
        tl_add_cell(&table, (tl_cell){.missing = !heap->snapshot.complete, .integer = group->retained_bytes});
        tl_add_text(&table, group->name);
        tl_add_text(&table, tl_show_anchor(printer->arena, group));
        tl_add_location(&table, group->file, group->line);
    }
    const char *left_out =
        more ? tl_format(printer->arena, "%s more; -n 0 shows all.", tl_show_count((int64_t)more).text)
             : NULL;
    print_result(printer, heap, keys[groups->grouping], &table, left_out);
}

static void add_holder(tl_table *table, const tl_heap_summary *summary, const tl_heap_path *path,
                       const char *lines) {
    const tl_heap_type *type =
        path->depth ? &summary->types.items[path->type] : &(tl_heap_type){.name = path->root};
    tl_add_integer(table, path->depth);
    tl_add_text(table, type->name);
    tl_add_integer(table, path->total_bytes);
    tl_add_number(table, tl_share_of_heap(&summary->snapshot, path->total_bytes));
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

// In a depth-first walk. TL_NONE after the last.
static uint32_t next_shown(const tl_heap_path *paths, const bool *shown, uint32_t at) {
    uint32_t next = first_shown(paths, shown, paths[at].first_child);
    for (; next == TL_NONE && at != TL_NONE; at = paths[at].parent)
        next = first_shown(paths, shown, paths[at].next_sibling);
    return next;
}

void tl_write_dominators(const tl_printer *printer, const tl_heap *heap, const tl_dominator_view *view,
                         size_t rows) {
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
    const tl_path_tree *tree = &view->summary.holders;
    const tl_heap_path *paths = tree->paths.items;
    tl_table table = TL_TABLE(printer->arena, columns);
    uint32_t *row_of = TL_NEW(table.arena, uint32_t, tree->paths.count);
    const char **below = TL_NEW(table.arena, const char *, tree->paths.count);
    uint32_t at = first_shown(paths, view->shown, tree->first_root);
    for (uint32_t row = 0; at != TL_NONE && row < rows && tl_ok(table.arena->diag); row++) {
        uint32_t parent = paths[at].parent;
        bool is_root = parent == TL_NONE, is_first = !is_root && row_of[parent] + 1 == row;
        bool is_last = first_shown(paths, view->shown, paths[at].next_sibling) == TL_NONE;
        row_of[at] = row;
        tl_add_integer(&table, row);
        tl_add_cell(&table, (tl_cell){.missing = is_root, .integer = is_root ? 0 : row_of[parent]});
        add_holder(&table, &view->summary, &paths[at],
                   tl_tree_lines(table.arena, is_root ? NULL : below[parent], is_first, is_last, &below[at]));
        at = next_shown(paths, view->shown, at);
    }
    bool truncated = view->truncated || at != TL_NONE;
    print_result(printer, heap, "dominators", &table,
                 truncated ? "Some holders are left out; see --min-share, --depth and -n." : NULL);
}
