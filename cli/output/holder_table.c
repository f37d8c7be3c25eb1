#include "cli/output/holder_table.h"

#include "writers/text/tree_lines.h"

// As in a profile: --focus keeps the branches that pass through a match, and --ignore cuts at one.
static bool *choose_holders(tl_arena *arena, const tl_heap_view *view, const tl_heap_summary *summary,
                            bool *truncated) {
    const tl_path_tree *tree = &summary->holders;
    const tl_heap_path *paths = tree->paths.items;
    bool *shown = TL_NEW(arena, bool, tree->paths.count), *cut = TL_NEW(arena, bool, tree->paths.count);
    if (!shown || !cut) return NULL;
    for (size_t i = 0; i < tree->paths.count; i++) {
        const char *name = paths[i].depth ? summary->types.items[paths[i].type].name : paths[i].root;
        cut[i] = (paths[i].depth && cut[paths[i].parent]) ||
                 (view->ignore && tl_pattern_matches(view->ignore, name));
        shown[i] = !cut[i] && (!view->focus || (paths[i].depth && shown[paths[i].parent]) ||
                               tl_pattern_matches(view->focus, name));
    }
    for (size_t i = tree->paths.count; i--;) {
        bool is_minor = tl_share_of_heap(&summary->snapshot, paths[i].total_bytes) < view->least_share;
        *truncated |= shown[i] && is_minor;
        shown[i] &= !is_minor;
        if (shown[i] && paths[i].depth) shown[paths[i].parent] = true;
        bool is_too_deep = view->depth && paths[i].depth >= view->depth;
        *truncated |= shown[i] && is_too_deep;
        shown[i] &= !is_too_deep;
    }
    return shown;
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

bool tl_holder_table(tl_arena *arena, const tl_heap_summary *summary, const tl_heap_view *view,
                     tl_table *table, bool *truncated) {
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
    const tl_heap_path *paths = summary->holders.paths.items;
    const bool *shown = choose_holders(arena, view, summary, truncated);
    uint32_t *row_of = TL_NEW(arena, uint32_t, summary->holders.paths.count);
    const char **below = TL_NEW(arena, const char *, summary->holders.paths.count);
    if (!tl_ok(arena->diag)) return false;
    *table = TL_TABLE(arena, columns);
    uint32_t at = first_shown(paths, shown, summary->holders.first_root);
    for (uint32_t row = 0; at != TL_NONE && row < view->rows && tl_ok(arena->diag); row++) {
        uint32_t parent = paths[at].parent;
        tl_add_integer(table, row_of[at] = row);
        tl_add_cell(table, (tl_cell){.missing = parent == TL_NONE,
                                     .integer = parent == TL_NONE ? 0 : row_of[parent]});
        add_holder(table, summary, &paths[at],
                   tl_tree_lines(arena, parent == TL_NONE ? NULL : below[parent],
                                 parent != TL_NONE && row_of[parent] + 1 == row,
                                 first_shown(paths, shown, paths[at].next_sibling) == TL_NONE, &below[at]));
        uint32_t next = first_shown(paths, shown, paths[at].first_child);
        for (; next == TL_NONE && at != TL_NONE; at = paths[at].parent)
            next = first_shown(paths, shown, paths[at].next_sibling);
        at = next;
    }
    *truncated |= at != TL_NONE;
    return tl_ok(arena->diag);
}
