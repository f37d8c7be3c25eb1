// Builds a path tree step by step, folding the repetitions that linked lists and trees make.
#pragma once

#include "base/intern.h"
#include "model/heap_results.h"

typedef struct {
    double count, bytes;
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
uint32_t tl_path_of_root(tl_path_folder *folder, const char *label);
// `number` tells the step from others of the same parent and type, and `field` is what it stands for.
uint32_t tl_new_path_step(tl_path_folder *folder, uint32_t parent, uint32_t type, uint8_t number,
                          const tl_field *field);

// A heap with named fields has few enough types for this.
static inline uint64_t tl_step_key(uint32_t parent, uint32_t type, uint8_t number) {
    return tl_pair(parent, type ^ (uint32_t)number << 23);
}

static inline uint32_t tl_count_object(tl_path_folder *folder, uint32_t path, uint32_t object) {
    if (TL_UNLIKELY(path == TL_NONE)) return TL_NONE;
    folder->amounts.items[path].count += tl_object_weight(folder->heap, object);
    folder->amounts.items[path].bytes += tl_object_bytes(folder->heap, object);
    return path;
}

// Counts the object in the path that leads to it from `parent`, through the field of that number.
static inline uint32_t tl_place_object(tl_path_folder *folder, uint32_t parent, uint32_t object,
                                       uint8_t number) {
    uint32_t type = tl_object_type(folder->heap, object);
    uint32_t path = tl_map_get(&folder->steps, tl_step_key(parent, type, number));
    if (TL_UNLIKELY(path == TL_NONE) && parent != TL_NONE)
        path = tl_new_path_step(folder, parent, type, number,
                                tl_field_of(folder->heap, folder->tree->paths.items[parent].type, number));
    return tl_count_object(folder, path, object);
}

// The same for a root's object.
uint32_t tl_place_root(tl_path_folder *folder, const tl_heap_root *root);
