#include "analyzer/heap/folding.h"

// A tangle of many types has nearly as many chains as objects. Past these limits, a chain keeps its first
// steps and its last.
enum {
    DEEPEST = 48,
    KEPT_STEPS = 3,
    LEAST_STEP_BUDGET = 200 * 1000,
    OBJECTS_PER_FURTHER_STEP = 64
};
#define ELIDED_KEY 0x80000000U

tl_path_folder tl_path_folder_new(tl_arena *arena, const tl_heap *heap, tl_path_tree *tree) {
    *tree = (tl_path_tree){.first_root = TL_NONE};
    return (tl_path_folder){.arena = arena, .scratch = tl_arena_new(arena->diag), .heap = heap, .tree = tree};
}

static uint32_t add_path(tl_path_folder *folder, tl_heap_path path) {
    if (!path.root || !TL_PUSH(folder->arena, &folder->tree->paths, path) ||
        !TL_PUSH(&folder->scratch, &folder->amounts, (tl_path_amount){.last_step = TL_NONE}))
        return TL_NONE;
    return (uint32_t)folder->amounts.count - 1;
}

static uint32_t path_of_root(tl_path_folder *folder, const char *label) {
    uint32_t id = tl_intern_string(&folder->scratch, &folder->labels, label);
    if (id == TL_NONE) return TL_NONE;
    if (id < folder->label_paths.count) return folder->label_paths.items[id];
    tl_heap_path root = {.root = tl_copy_string(folder->arena, label), .parent = TL_NONE, .type = TL_NONE};
    uint32_t path = add_path(folder, root);
    return TL_PUSH(&folder->scratch, &folder->label_paths, path) ? path : TL_NONE;
}

// The earlier step that this one only repeats: A A, or A B A B, or A B C ... A B C. A type that merely occurs
// twice, as Object[] does everywhere, is no repetition.
static uint32_t repeated_step(const tl_heap_path *paths, uint32_t parent, uint32_t type) {
    if (paths[parent].type == type) return parent;
    if (paths[parent].depth < 3) return TL_NONE;
    uint32_t grandparent = paths[parent].parent;
    for (uint32_t at = grandparent; paths[at].depth >= 2; at = paths[at].parent) {
        const tl_heap_path *before = &paths[paths[at].parent];
        if (paths[at].type == type && before->type == paths[parent].type &&
            (at == grandparent || paths[before->parent].type == paths[grandparent].type))
            return at;
    }
    return TL_NONE;
}

static const tl_field *copy_of_field(tl_path_folder *folder, const tl_field *field) {
    uint32_t *index = tl_map_at(&folder->scratch, &folder->copies_by_field, (uintptr_t)field);
    if (!index) return NULL;
    if (*index != TL_NONE) return folder->copies.items[*index];
    const tl_field *copy = tl_copy_field(folder->arena, field);
    if (TL_PUSH(&folder->scratch, &folder->copies, copy)) *index = (uint32_t)folder->copies.count - 1;
    return copy;
}

// `number` tells the step from others of the same parent and type, and `field` is what it stands for.
static uint32_t new_step(tl_path_folder *folder, uint32_t parent, uint32_t type, uint8_t number,
                         const tl_field *field) {
    tl_heap_path *paths = folder->tree->paths.items;
    bool over_budget =
        folder->steps.count > LEAST_STEP_BUDGET + folder->heap->object_count / OBJECTS_PER_FURTHER_STEP;
    uint32_t path = repeated_step(paths, parent, type);
    if (path != TL_NONE) {
        paths[path].repeats = true;
        if (over_budget) return path;
        return tl_map_put(&folder->scratch, &folder->steps, tl_pair(parent, tl_step_key(type, number)), path)
                   ? path
                   : TL_NONE;
    }
    bool elided = paths[parent].depth >= (over_budget ? KEPT_STEPS + 1 : DEEPEST);
    while (elided && paths[parent].depth > KEPT_STEPS) parent = paths[parent].parent;
    uint32_t *known =
        tl_map_at(&folder->scratch, &folder->steps,
                  elided ? tl_pair(parent, type | ELIDED_KEY) : tl_pair(parent, tl_step_key(type, number)));
    if (!known || *known != TL_NONE) return known ? *known : TL_NONE;
    tl_heap_path step = {.root = paths[parent].root,
                         .parent = parent,
                         .type = type,
                         .depth = paths[parent].depth + 1,
                         .elided = elided,
                         .field = field && !elided ? copy_of_field(folder, field) : NULL};
    return *known = add_path(folder, step);
}

uint32_t tl_find_path_step(tl_path_folder *folder, uint32_t parent, uint32_t type, uint8_t number) {
    uint32_t path = tl_map_get(&folder->steps, tl_pair(parent, tl_step_key(type, number)));
    if (TL_UNLIKELY(path == TL_NONE))
        path = new_step(folder, parent, type, number,
                        tl_field_of(folder->heap, folder->tree->paths.items[parent].type, number));
    folder->amounts.items[parent].last_step = tl_step_key(type, number);
    return folder->amounts.items[parent].last_child = path;
}

uint32_t tl_place_under(tl_path_folder *folder, const char *label, uint32_t object) {
    uint32_t root = path_of_root(folder, label);
    return root == TL_NONE ? TL_NONE : tl_place_object(folder, root, object, 0);
}

uint32_t tl_place_root(tl_path_folder *folder, const tl_heap_root *root) {
    uint32_t label = path_of_root(folder, root->label), type = tl_object_type(folder->heap, root->object);
    uint8_t number = root->declaration ? (uint8_t)(root->namesake % UINT8_MAX + 1) : 0;
    if (label == TL_NONE) return TL_NONE;
    return tl_count_object(folder, new_step(folder, label, type, number, root->declaration), root->object);
}

typedef struct {
    int64_t bytes;
    uint32_t path;
} ranked_path;

static int compare_ranked(const void *a, const void *b) {
    const ranked_path *x = a, *y = b;
    return x->bytes != y->bytes ? TL_COMPARE(x->bytes, y->bytes) : TL_COMPARE(y->path, x->path);
}

void tl_total_paths(tl_path_tree *tree) {
    for (size_t i = tree->paths.count; i--;) {
        tl_heap_path *path = &tree->paths.items[i];
        path->total_count += path->count;
        path->total_bytes += path->bytes;
        if (path->parent == TL_NONE) continue;
        tree->paths.items[path->parent].total_count += path->total_count;
        tree->paths.items[path->parent].total_bytes += path->total_bytes;
    }
}

static void prepend_path(tl_heap_path *paths, uint32_t *first, uint32_t path) {
    paths[path].next_sibling = *first;
    *first = path;
}

// Puts the largest first. `ranked` has room for them all.
static void sort_siblings(tl_heap_path *paths, uint32_t *first, ranked_path *ranked) {
    size_t count = 0;
    for (uint32_t i = *first; i != TL_NONE; i = paths[i].next_sibling)
        ranked[count++] = (ranked_path){paths[i].total_bytes, i};
    tl_sort(ranked, count, sizeof *ranked, compare_ranked);
    *first = TL_NONE;
    for (size_t i = 0; i < count; i++) prepend_path(paths, first, ranked[i].path);
}

bool tl_link_paths(tl_arena *scratch, tl_path_tree *tree) {
    tl_heap_path *paths = tree->paths.items;
    uint32_t count = (uint32_t)tree->paths.count;
    ranked_path *ranked = tl_block_resize(scratch, NULL, count, sizeof *ranked);
    if (!ranked) return false;
    tree->first_root = TL_NONE;
    for (uint32_t i = 0; i < count; i++) paths[i].first_child = TL_NONE;
    for (uint32_t i = 0; i < count; i++)
        prepend_path(paths,
                     paths[i].parent == TL_NONE ? &tree->first_root : &paths[paths[i].parent].first_child, i);
    sort_siblings(paths, &tree->first_root, ranked);
    for (uint32_t i = 0; i < count; i++) sort_siblings(paths, &paths[i].first_child, ranked);
    tl_block_free(scratch, ranked);
    return true;
}

bool tl_path_folder_finish(tl_path_folder *folder) {
    tl_path_tree *tree = folder->tree;
    bool ok = tl_ok(folder->arena->diag);
    for (size_t i = 0; ok && i < tree->paths.count; i++) {
        tree->paths.items[i].count = tl_rounded(folder->amounts.items[i].count);
        tree->paths.items[i].bytes = tl_rounded(folder->amounts.items[i].bytes);
    }
    if (ok) tl_total_paths(tree);
    ok = ok && tl_link_paths(&folder->scratch, tree);
    tl_arena_free(&folder->scratch);
    return ok;
}
