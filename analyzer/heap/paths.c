#include "analyzer/heap/paths.h"

#include "analyzer/heap/dominator_walk.h"
#include "analyzer/heap/folding.h"

#include <string.h>

enum {
    PREFETCH_DISTANCE = 8
};

// The runtime lists roots in no steady order, and a tie must go the same way in every snapshot.
static int compare_roots(const void *a, const void *b) {
    const tl_heap_root *x = *(const tl_heap_root *const *)a, *y = *(const tl_heap_root *const *)b;
    if (x->kind != y->kind) return TL_COMPARE(x->kind, y->kind);
    int by_label = x->label == y->label ? 0 : strcmp(x->label, y->label);
    return by_label ? by_label : TL_COMPARE(x, y);
}

static const tl_heap_root **roots_by_preference(tl_arena *arena, const tl_heap *heap) {
    const tl_heap_root **roots = TL_NEW(arena, const tl_heap_root *, heap->roots.count);
    if (!roots) return NULL;
    for (size_t i = 0; i < heap->roots.count; i++) roots[i] = &heap->roots.items[i];
    tl_sort(roots, heap->roots.count, sizeof(const tl_heap_root *), compare_roots);
    return roots;
}

// Roots of one tier compete by the length of their chains. A later tier gets only what is left.
static tl_root_kind tier_of(const tl_heap_root *root) {
    return root->kind == TL_ROOT_HANDLE || root->kind == TL_ROOT_OTHER ? TL_ROOT_STACK : root->kind;
}

typedef struct {
    tl_path_folder folder;
    tl_object_paths each;
    uint64_t *is_queued;
    uint32_t *queue, queued, done;
} path_search;

static inline bool reach(path_search *search, uint32_t object, uint32_t path, tl_last_step step) {
    if (search->each.places) {
        search->each.places[object] = search->queued;
        search->each.steps[search->queued] = step;
    }
    tl_set_bit(search->is_queued, object);
    search->each.paths[search->queued] = path;
    search->queue[search->queued++] = object;
    return path != TL_NONE;
}

// The queue says what is coming, so each link of the chain from an object to its targets is fetched a little
// after the one before.
__attribute__((always_inline)) static inline void prefetch_queued(const path_search *search) {
    const tl_heap *heap = search->folder.heap;
    const uint32_t *coming = search->queue + search->done;
    if (search->queued - search->done <= 3 * PREFETCH_DISTANCE) return;
    __builtin_prefetch(&heap->edge_starts[coming[3 * PREFETCH_DISTANCE]]);
    __builtin_prefetch(&heap->edges[heap->edge_starts[coming[2 * PREFETCH_DISTANCE]]]);
    const uint32_t *start = &heap->edge_starts[coming[PREFETCH_DISTANCE]];
    if (heap->edge_fields) __builtin_prefetch(&heap->edge_fields[start[0]]);
    for (uint32_t edge = start[0]; edge < start[1] && edge - start[0] < PREFETCH_DISTANCE; edge++) {
        if (tl_has_bit(search->is_queued, heap->edges[edge])) continue;
        if (search->each.places) __builtin_prefetch(&search->each.places[heap->edges[edge]], 1);
        __builtin_prefetch(&heap->headers[heap->edges[edge]]);
    }
}

static bool spread(path_search *search) {
    const tl_heap *heap = search->folder.heap;
    for (; search->done < search->queued; search->done++) {
        if (search->done % (1U << 20) == 0)
            tl_progress(search->folder.arena->diag, "Finding paths", search->done, heap->object_count);
        prefetch_queued(search);
        uint32_t holder = search->queue[search->done], end = heap->edge_starts[holder + 1];
        tl_last_step step = {holder, search->each.steps ? search->each.steps[search->done].distance + 1 : 0};
        for (uint32_t edge = heap->edge_starts[holder]; edge < end; edge++) {
            uint32_t target = heap->edges[edge];
            if (tl_has_bit(search->is_queued, target)) continue;
            uint32_t path = tl_place_object(&search->folder, search->each.paths[search->done], target,
                                            tl_field_number(heap, edge));
            if (!reach(search, target, path, step)) return false;
        }
    }
    return true;
}

static bool search_paths(path_search *search) {
    tl_path_folder *folder = &search->folder;
    const tl_heap *heap = folder->heap;
    const tl_heap_root **roots = roots_by_preference(&folder->scratch, heap);
    if (!search->each.paths) search->each.paths = TL_BLOCK(&folder->scratch, uint32_t, heap->object_count);
    search->queue = TL_BLOCK(&folder->scratch, uint32_t, heap->object_count);
    search->is_queued = tl_new_bits(&folder->scratch, heap->object_count);
    if (!roots || !search->each.paths || !search->queue || !search->is_queued) return false;
    const tl_last_step first_step = {.holder = TL_NONE};
    for (size_t i = 0; i < heap->roots.count; i++) {
        if (!tl_has_bit(search->is_queued, roots[i]->object) &&
            !reach(search, roots[i]->object, tl_place_root(folder, roots[i]), first_step))
            return false;
        if ((i + 1 == heap->roots.count || tier_of(roots[i]) != tier_of(roots[i + 1])) && !spread(search))
            return false;
    }
    const char *no_root = tl_unreached_label(heap);
    for (uint32_t object = 0; search->queued < heap->object_count; object++)
        if (!tl_has_bit(search->is_queued, object) &&
            !reach(search, object, tl_place_under(folder, no_root, object), first_step))
            return false;
    return true;
}

bool tl_find_paths(tl_arena *arena, const tl_heap *heap, tl_path_tree *tree, const tl_object_paths *each) {
    path_search search = {.folder = tl_path_folder_new(arena, heap, tree)};
    if (each) search.each = *each;
    bool ok = search_paths(&search);
    return tl_path_folder_finish(&search.folder) && ok;
}

typedef struct {
    uint32_t level, path;
} open_holder;

// For an object that nothing dominates. `root_of` gives the preferred one of the `roots` that hold an object.
static uint32_t place_top_holder(tl_path_folder *folder, const tl_heap_root **roots, const tl_map *root_of,
                                 tl_visit visit) {
    uint32_t root = tl_map_get(root_of, visit.object);
    if (root != TL_NONE) return tl_place_root(folder, roots[root]);
    return tl_place_under(folder, visit.level ? TL_SEVERAL_ROOTS : tl_unreached_label(folder->heap),
                          visit.object);
}

static bool place_holders(tl_path_folder *folder, const tl_dominators *dominators) {
    const tl_heap_root **roots = roots_by_preference(&folder->scratch, folder->heap);
    tl_map root_of = {0};
    tl_dominator_walk walk;
    if (!roots || !tl_begin_dominator_walk(&folder->scratch, dominators, &walk)) return false;
    for (uint32_t i = (uint32_t)folder->heap->roots.count; i--;)
        if (!tl_map_put(&folder->scratch, &root_of, roots[i]->object, i)) return false;
    TL_ARRAY(open_holder) open = {0};
    for (tl_visit visit; tl_visit_next(&walk, &visit);) {
        while (open.count && TL_LAST(&open).level > visit.level) open.count--;
        uint32_t path = open.count ? tl_place_object(folder, TL_LAST(&open).path, visit.object, 0)
                                   : place_top_holder(folder, roots, &root_of, visit);
        if (path == TL_NONE) return false;
        if (open.count && TL_LAST(&open).level == visit.level)
            open.count--; // So that a list needs no deep stack.
        if (tl_has_children(&walk, visit) &&
            !TL_PUSH(&folder->scratch, &open, (open_holder){visit.level, path}))
            return false;
    }
    return true;
}

bool tl_find_holders(tl_arena *arena, const tl_dominators *dominators, tl_path_tree *tree) {
    tl_path_folder folder = tl_path_folder_new(arena, dominators->heap, tree);
    bool ok = place_holders(&folder, dominators);
    return tl_path_folder_finish(&folder) && ok;
}

uint32_t tl_count_reachable(tl_diag *diag, const tl_heap *heap) {
    tl_arena scratch = tl_arena_new(diag);
    bool *seen = TL_BLOCK(&scratch, bool, heap->object_count);
    uint32_t *queue = seen ? TL_BLOCK(&scratch, uint32_t, (size_t)heap->object_count + 1) : NULL, count = 0;
    for (size_t i = 0; queue && i < heap->roots.count; i++) {
        uint32_t object = queue[count] = heap->roots.items[i].object;
        count += !seen[object];
        seen[object] = true;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t edge = heap->edge_starts[queue[i]]; edge < heap->edge_starts[queue[i] + 1]; edge++) {
            uint32_t object = queue[count] = heap->edges[edge];
            count += !seen[object];
            seen[object] = true;
        }
    }
    tl_arena_free(&scratch);
    return tl_ok(diag) ? count : TL_NONE;
}
