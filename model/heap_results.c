#include "model/heap_results.h"

bool tl_trace_path(tl_arena *arena, const tl_heap_type_array *types, const tl_path_tree *tree, uint32_t index,
                   tl_reference_path *path) {
    const tl_heap_path *paths = tree->paths.items;
    size_t length = 0;
    for (uint32_t at = index; paths[at].depth; at = paths[at].parent) length += paths[at].elided ? 2 : 1;
    *path = (tl_reference_path){paths[index].root, NULL, TL_NEW(arena, tl_path_step, length), length};
    for (uint32_t at = index; path->steps && length; at = paths[at].parent) {
        tl_path_step *step = &path->steps[--length];
        step->type = &types->items[paths[at].type];
        step->count = paths[at].count;
        step->repeats = paths[at].repeats;
        if (paths[at].elided)
            length--;
        else
            *(length ? &path->steps[length - 1].field : &path->static_field) = paths[at].field;
    }
    return path->steps != NULL;
}

const char *tl_confidence_name(tl_confidence confidence) {
    static const char *const names[] = {"low", "medium", "high"};
    return names[confidence];
}
