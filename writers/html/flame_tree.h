// A profile's stacks merged by function, without the branches that are too light to matter.
#pragma once

#include "model/profile.h"

typedef struct {
    uint32_t parent, function, depth;
    int64_t weight;
    int64_t inlined_weight; // The part of it during which the function was inlined into its caller.
    uint32_t begin, end;    // Its stacks, while the tree is built.
} tl_flame_node;

typedef struct {
    // Level by level from the root, which has no function. Siblings are adjacent, the heaviest first.
    TL_ARRAY(tl_flame_node) nodes;
    // Per stack, the deepest node on its way: one shallower than the stack if the rest was pruned.
    uint32_t *stack_nodes;
} tl_flame_tree;

// A function is inlined only once its caller has been optimised, so a node can be both.
static inline bool tl_is_mostly_inlined(const tl_flame_node *node) {
    return node->inlined_weight > node->weight / 2;
}

// The weight of each stack. NULL when there is no memory.
int64_t *tl_flame_weights(tl_arena *arena, const tl_profile *profile);

// The stacks that weigh something, sorted from the root. Several trees can be built from them.
typedef struct {
    const tl_profile *profile;
    const int64_t *weights; // By stack. The rest is in sorted order.
    tl_u32_array stacks;
    uint32_t *depths, *common;
    int64_t *weight_before; // With one more, for the whole.
} tl_flame_stacks;

bool tl_sort_flame_stacks(tl_arena *arena, const tl_profile *profile, const int64_t *stack_weights,
                          tl_flame_stacks *sorted);
// Prunes nothing if the whole tree has at most `most_nodes`.
bool tl_build_flame_tree(tl_arena *arena, const tl_flame_stacks *sorted, size_t most_nodes,
                         tl_flame_tree *tree);

// How many of the stack's innermost frames were pruned.
static inline uint32_t tl_pruned_frames(const tl_profile *profile, const tl_flame_tree *tree,
                                        uint32_t stack) {
    return tl_profile_stack(profile, stack).depth - tree->nodes.items[tree->stack_nodes[stack]].depth;
}
int64_t tl_pruned_weight(const tl_profile *profile, const tl_flame_tree *tree, const int64_t *stack_weights);
