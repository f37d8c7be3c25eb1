// From a place in a method's native code to the IL that it was compiled from.
#pragma once

#include "model/trace.h"

// A map or a tree, by the compilation that it describes. A method's id is used again after an unload.
typedef struct {
    uint64_t method_id, rejit_id;
    int64_t time;
    uint32_t index;
} tl_body_key;

typedef TL_ARRAY(tl_body_key) tl_body_keys;

typedef struct {
    const tl_trace *trace;
    tl_body_keys maps, trees;
} tl_il_map_index;

// One body's map, in native order. Each entry is a native offset above an IL offset.
typedef struct {
    const uint64_t *entries;
    size_t count; // 0 when the body has no map.
    bool is_cut;  // The runtime dropped the entries after these.
    bool is_osr;
} tl_native_map;

// It knows only of the code in the list. False when there is no memory.
bool tl_index_il_maps(tl_arena *arena, const tl_trace *trace, const tl_code_list *code,
                      tl_il_map_index *index);
// NULL when the trace has none for the body.
const tl_inline_tree *tl_inline_tree_of(const tl_il_map_index *index, const tl_code_range *range);
// These return false when there is no memory.
bool tl_sort_il_map(tl_arena *arena, const tl_il_map *found, const tl_code_range *range, tl_native_map *map);
bool tl_native_map_of(tl_arena *arena, const tl_il_map_index *index, const tl_code_range *range,
                      tl_native_map *map);
// TL_NONE when the map does not say.
uint32_t tl_il_offset_at(const tl_native_map *map, uint32_t native_offset);
// The next IL offset that has an entry of its own; TL_NONE when there is none.
uint32_t tl_next_il_offset(const tl_native_map *map, uint32_t il_offset);
