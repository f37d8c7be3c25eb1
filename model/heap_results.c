#include "model/heap_results.h"

const char **tl_path_chain(tl_arena *arena, const tl_heap_type_array *types, const tl_path_tree *tree,
                           uint32_t path) {
    const tl_heap_path *paths = tree->paths.items;
    size_t length = 0;
    for (uint32_t at = path; paths[at].type != TL_NONE; at = paths[at].parent)
        length += paths[at].elided ? 2 : 1;
    const char **chain = TL_NEW(arena, const char *, length + 1);
    for (uint32_t at = path; chain && length; at = paths[at].parent) {
        chain[--length] = types->items[paths[at].type].name;
        if (paths[at].elided) chain[--length] = TL_ELIDED_STEPS;
    }
    return chain;
}

const char *tl_confidence_name(tl_confidence confidence) {
    static const char *const names[] = {"low", "medium", "high"};
    return names[confidence];
}
