#include "analyzer/heap/retention.h"

#include "analyzer/heap/object_graph.h"
#include "analyzer/heap/retained_objects.h"
#include "analyzer/heap/types.h"
#include "base/parallel.h"

#include <string.h>

static const char *field_name(const tl_path_step *step) {
    return step->field ? step->field->name : "";
}

static int compare_paths(const void *a, const void *b) {
    const tl_retention_path *x = a, *y = b;
    if (x->bytes != y->bytes) return TL_COMPARE(y->bytes, x->bytes);
    if (x->objects != y->objects) return TL_COMPARE(y->objects, x->objects);
    int order = strcmp(x->path.root, y->path.root);
    for (size_t i = 0; !order && i < TL_MIN(x->path.length, y->path.length); i++)
        order = strcmp(tl_step_name(&x->path.steps[i]), tl_step_name(&y->path.steps[i]));
    if (!order) order = TL_COMPARE(x->path.length, y->path.length);
    for (size_t i = 0; !order && i < x->path.length; i++)
        order = strcmp(field_name(&x->path.steps[i]), field_name(&y->path.steps[i]));
    return order;
}

static bool list_paths(tl_arena *arena, const tl_retention_basis *basis, tl_retention *retention) {
    const tl_heap_path *paths = basis->tree.paths.items;
    for (uint32_t i = 0; i < basis->tree.paths.count; i++) {
        if (!paths[i].depth || !basis->chosen[paths[i].type]) continue;
        tl_retention_path path = {.objects = paths[i].count, .bytes = paths[i].bytes};
        for (uint32_t at = i; at != TL_NONE; at = paths[at].parent)
            path.folded |= paths[at].repeats || paths[at].elided;
        if (!tl_trace_path(arena, &basis->types, &basis->tree, i, &path.path) ||
            !TL_PUSH(arena, &retention->paths, path))
            return false;
    }
    TL_SORT(&retention->paths, compare_paths);
    return true;
}

static bool add_totals(tl_arena *arena, const tl_retention_basis *basis, tl_retention *retention) {
    retention->retained_bytes = tl_rounded(basis->retained_together);
    for (size_t i = 0; i < basis->types.count; i++) {
        if (!basis->chosen[i]) continue;
        retention->instances += basis->types.items[i].count;
        retention->bytes += basis->types.items[i].bytes;
        if (!TL_PUSH(arena, &retention->types, basis->types.items[i])) return false;
    }
    return true;
}

static bool find_paths(tl_arena *arena, tl_retention_basis *basis) {
    return (basis->each.paths = TL_BLOCK(arena, uint32_t, basis->heap->object_count)) &&
           (basis->each.places = TL_BLOCK(arena, uint32_t, basis->heap->object_count)) &&
           (basis->each.steps = TL_BLOCK(arena, tl_last_step, basis->heap->object_count)) &&
           tl_find_paths(arena, basis->heap, &basis->tree, &basis->each);
}

typedef struct {
    tl_retention_basis *basis;
    tl_dominators dominators;
    tl_arena of_dominators; // They are not needed for long.
} heap_searches;

static bool find_dominators(tl_arena *arena, heap_searches *searches) {
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = tl_find_dominators(&scratch, searches->basis->heap, &searches->dominators);
    tl_arena_adopt(&searches->of_dominators, &scratch);
    return ok;
}

// The two searches do not need each other.
static bool search_heap(void *context, size_t part, tl_arena *arena) {
    heap_searches *searches = context;
    return part ? find_paths(arena, searches->basis) : find_dominators(arena, searches);
}

static bool fill_basis(tl_arena *arena, tl_retention_basis *basis) {
    heap_searches searches = {basis, .of_dominators = tl_arena_new(arena->diag)};
    bool ok = tl_run_parts(arena, 2, search_heap, &searches) &&
              (basis->retained = tl_retained_by_object(arena, &searches.dominators, basis->chosen,
                                                       &basis->retained_together));
    tl_arena_free(&searches.of_dominators);
    return ok;
}

bool tl_explain_retention(tl_arena *arena, const tl_heap *heap, const bool *chosen,
                          tl_retention_budget budget, tl_retention *retention) {
    *retention = (tl_retention){0};
    tl_retention_basis basis = {.heap = heap, .chosen = chosen};
    bool ok = tl_copy_heap_types(arena, heap, &basis.types) && fill_basis(arena, &basis) &&
              add_totals(arena, &basis, retention) && list_paths(arena, &basis, retention) &&
              tl_build_object_graph(arena, &basis, budget, retention);
    // The result points into the tree, but not into these.
    void *by_object[] = {basis.retained, basis.each.paths, basis.each.places, basis.each.steps};
    for (size_t i = 0; i < TL_COUNT_OF(by_object); i++) tl_block_free(arena, by_object[i]);
    return ok;
}
