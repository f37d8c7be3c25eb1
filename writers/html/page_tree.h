// The call tree that a page holds. A pruned stack keeps its innermost function and its innermost own one,
// with
// "[pruned]" frames for the gaps. So self weights stay exact, also when only own code is shown.
#pragma once

#include "writers/html/flame_tree.h"
#include "writers/html/page.h"

typedef struct {
    uint32_t parent;
    uint32_t function; // The profile's; the root and "[pruned]" have an index past its last.
    bool inlined;
} tl_page_node;

typedef struct {
    TL_ARRAY(tl_page_node) nodes; // Parents come first.
    uint32_t *stack_nodes;
    int64_t pruned_weight;
} tl_page_tree;

bool tl_build_page_tree(tl_arena *arena, const tl_profile *profile, const int64_t *stack_weights,
                        size_t most_nodes, tl_page_tree *tree);
// Its last step, for a caller that tries several sizes. It takes over the `stack_nodes` of `kept`.
bool tl_page_tree_of(tl_arena *arena, const tl_flame_stacks *sorted, const tl_flame_tree *kept,
                     tl_page_tree *tree);
// The member `tree`.
void tl_page_add_tree(tl_page *page, const tl_profile *profile, const tl_page_tree *tree);
