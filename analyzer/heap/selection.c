#include "analyzer/heap/selection.h"

#include <string.h>

static bool is_ignored(const tl_heap_selection *selection, const char *name) {
    return selection->ignore && tl_pattern_matches(selection->ignore, name);
}

static bool is_in_focus(const tl_heap_selection *selection, const char *name) {
    return !selection->focus || tl_pattern_matches(selection->focus, name);
}

bool *tl_select_types(tl_arena *arena, const tl_heap *heap, const tl_heap_selection *selection) {
    bool *included = TL_NEW(arena, bool, heap->types.count), any = false;
    for (size_t i = 0; included && i < heap->types.count; i++) {
        const char *name = heap->types.items[i].name;
        included[i] = is_in_focus(selection, name) && !is_ignored(selection, name);
        any |= included[i];
    }
    if (!any && heap->types.count) TL_WARN(arena->diag, no_type_left);
    return tl_ok(arena->diag) ? included : NULL;
}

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

void tl_sort_heap_groups(tl_heap_type_array *groups, tl_heap_order order) {
    static int (*const comparisons[])(const void *, const void *) = {compare_by_bytes, compare_by_retained,
                                                                     compare_by_count};
    TL_SORT(groups, comparisons[order]);
}

// As in a profile: the focus keeps the branches that pass through a match, and what is ignored cuts a branch.
static void apply_patterns(const tl_heap_selection *selection, const tl_heap_summary *summary, bool *cut,
                           bool *shown) {
    for (size_t i = 0; i < summary->holders.paths.count; i++) {
        const tl_heap_path *path = &summary->holders.paths.items[i];
        const char *name = path->depth ? summary->types.items[path->type].name : path->root;
        cut[i] = (path->depth && cut[path->parent]) || is_ignored(selection, name);
        shown[i] = !cut[i] && ((path->depth && shown[path->parent]) || is_in_focus(selection, name));
    }
}

// Children come after their parents, so going backwards lets each shown one bring its ancestors in.
static void apply_limits(const tl_heap_selection *selection, tl_dominator_view *view) {
    for (size_t i = view->summary.holders.paths.count; i--;) {
        const tl_heap_path *path = &view->summary.holders.paths.items[i];
        if (!view->shown[i]) continue;
        bool is_minor = tl_share_of_heap(&view->summary.snapshot, path->total_bytes) < selection->least_share;
        bool is_too_deep = selection->depth && path->depth >= selection->depth;
        if (!is_minor && path->depth) view->shown[path->parent] = true;
        view->shown[i] = !is_minor && !is_too_deep;
        view->truncated |= !view->shown[i];
    }
}

bool tl_select_dominators(tl_arena *arena, const tl_heap_selection *selection, tl_dominator_view *view) {
    bool *cut = TL_NEW(arena, bool, view->summary.holders.paths.count);
    view->shown = TL_NEW(arena, bool, view->summary.holders.paths.count);
    view->truncated = false;
    if (!cut || !view->shown) return false;
    apply_patterns(selection, &view->summary, cut, view->shown);
    apply_limits(selection, view);
    return tl_ok(arena->diag);
}
