// Builds a path tree step by step, folding the repetitions that linked lists and trees make.
#pragma once

#include "base/intern.h"
#include "model/heap_results.h"

typedef struct {
    double count, bytes;
    // The step that was last taken from this path. Most objects take the same as the one before.
    uint32_t last_step, last_child;
} tl_path_amount;

typedef struct {
    tl_arena *arena, scratch;
    const tl_heap *heap;
    tl_path_tree *tree;
    tl_map steps;
    tl_intern_table labels;
    tl_u32_array label_paths;
    tl_map copies_by_field;
    TL_ARRAY(const tl_field *) copies;
    TL_ARRAY(tl_path_amount) amounts; // Beside the paths.
} tl_path_folder;

tl_path_folder tl_path_folder_new(tl_arena *arena, const tl_heap *heap, tl_path_tree *tree);
// Totals and sorts the tree, unless there has been an error, and frees the folder.
bool tl_path_folder_finish(tl_path_folder *folder);

// The two parts of finishing, for a tree whose paths have their own counts and bytes.
void tl_total_paths(tl_path_tree *tree);
bool tl_link_paths(tl_arena *scratch, tl_path_tree *tree);

// These give a path, or TL_NONE when there is no memory.
// The path that leads on from `parent` to objects of the type, through the field of that number.
uint32_t tl_find_path_step(tl_path_folder *folder, uint32_t parent, uint32_t type, uint8_t number);

// A heap with named fields has few enough types for this.
static inline uint32_t tl_step_key(uint32_t type, uint8_t number) {
    return type ^ (uint32_t)number << 23;
}

static inline uint32_t tl_count_object(tl_path_folder *folder, uint32_t path, uint32_t object) {
    if (TL_UNLIKELY(path == TL_NONE)) return TL_NONE;
    tl_path_amount *amount = &folder->amounts.items[path];
    amount->count += tl_object_weight(folder->heap, object);
    amount->bytes += tl_object_bytes(folder->heap, object);
    return path;
}

// Counts the object in the path that leads to it from `parent`, which must exist.
__attribute__((always_inline)) static inline uint32_t tl_place_object(tl_path_folder *folder, uint32_t parent,
                                                                      uint32_t object, uint8_t number) {
    uint32_t type = tl_object_type(folder->heap, object);
    const tl_path_amount *from = &folder->amounts.items[parent];
    bool is_as_before = from->last_step == tl_step_key(type, number);
    return tl_count_object(
        folder, is_as_before ? from->last_child : tl_find_path_step(folder, parent, type, number), object);
}

// The same below a root's label.
uint32_t tl_place_under(tl_path_folder *folder, const char *label, uint32_t object);
// The same for a root's object.
uint32_t tl_place_root(tl_path_folder *folder, const tl_heap_root *root);
