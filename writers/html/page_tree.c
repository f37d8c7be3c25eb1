#include "writers/html/page_tree.h"

#include "writers/html/flame_tree.h"

// Finds or adds a node below those that were not pruned. TL_NONE when there is no memory.
static uint32_t added_child(tl_arena *arena, tl_page_tree *tree, tl_map *added, tl_page_node child) {
    uint32_t *index =
        child.parent == TL_NONE ? NULL : tl_map_at(arena, added, tl_pair(child.parent, child.function));
    if (!index) return TL_NONE;
    if (*index == TL_NONE && TL_PUSH(arena, &tree->nodes, child)) *index = (uint32_t)tree->nodes.count - 1;
    return *index;
}

bool tl_build_page_tree(tl_arena *arena, const tl_profile *profile, const int64_t *stack_weights,
                        size_t most_nodes, tl_page_tree *tree) {
    tl_flame_tree kept;
    if (!tl_build_flame_tree(arena, profile, stack_weights, most_nodes, &kept)) return false;
    *tree = (tl_page_tree){.stack_nodes = kept.stack_nodes};
    TL_EACH(const tl_flame_node, node, &kept.nodes) {
        if (!TL_PUSH(arena, &tree->nodes, (tl_page_node){node->parent, node->function})) return false;
    }
    tl_map added = {0};
    for (uint32_t stack = 0; stack < tl_profile_stack_count(profile); stack++) {
        uint32_t lost = tl_pruned_frames(profile, &kept, stack), node = kept.stack_nodes[stack];
        if (!lost || stack_weights[stack] <= 0) continue;
        if (lost > 1) {
            node = added_child(arena, tree, &added, (tl_page_node){node, TL_NONE});
            tree->pruned_weight += stack_weights[stack];
        }
        uint32_t leaf = profile->frames.items[tl_profile_stack(profile, stack).frames[0]].function;
        tree->stack_nodes[stack] = added_child(arena, tree, &added, (tl_page_node){node, leaf});
        if (tree->stack_nodes[stack] == TL_NONE) return false;
    }
    return true;
}

void tl_page_add_tree(tl_page *page, const tl_profile *profile, const tl_page_tree *tree) {
    static const tl_function pruned = {.name = "[pruned]", .module = "", .signature = ""};
    tl_json *json = &page->json;
    tl_json_begin_object(json, "tree");
    tl_json_begin_array(json, "parents");
    tl_json_integer(json, NULL, 0);
    for (size_t i = 1; i < tree->nodes.count; i++) tl_json_integer(json, NULL, tree->nodes.items[i].parent);
    tl_json_end_array(json);
    tl_json_begin_array(json, "functions");
    tl_json_integer(json, NULL, 0);
    for (size_t i = 1; i < tree->nodes.count; i++) {
        uint32_t index = tree->nodes.items[i].function;
        const tl_function *function = index == TL_NONE ? &pruned : &profile->functions.items[index];
        tl_json_integer(json, NULL, tl_page_function(page, profile, function));
    }
    tl_json_end_array(json);
    tl_json_end_object(json);
}
