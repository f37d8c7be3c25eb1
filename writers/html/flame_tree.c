// The tree is split from the top down, so a pruned branch costs no memory, however many stacks are in it.
#include "writers/html/flame_tree.h"

typedef struct {
    tl_arena *arena;
    const tl_profile *profile;
    const int64_t *weights;
    tl_flame_tree *tree;
    tl_u64_array stacks; // Each is a pair: the function at the depth being split, and the stack.
    bool *is_inlined;    // Per stack, for its frame at the depth being split.
    int64_t least_weight;
} builder;

int64_t *tl_flame_weights(tl_arena *arena, const tl_profile *profile) {
    int64_t *weights = TL_NEW(arena, int64_t, tl_profile_stack_count(profile));
    if (!weights) return NULL;
    TL_EACH_SAMPLE(sample, profile) weights[sample->stack] += tl_sample_weight(profile, sample);
    return weights;
}

static int heaviest_first(const void *a, const void *b) {
    const tl_flame_node *left = a, *right = b;
    if (left->weight != right->weight) return TL_COMPARE(right->weight, left->weight);
    return TL_COMPARE(left->function, right->function);
}

static void group_by_callee(builder *self, uint32_t index) {
    const tl_flame_node *node = &self->tree->nodes.items[index];
    uint64_t *entries = self->stacks.items;
    bool sorted = true;
    for (uint32_t i = node->begin; i < node->end; i++) {
        uint32_t id = (uint32_t)entries[i], callee = TL_NONE;
        tl_stack stack = tl_profile_stack(self->profile, id);
        if (stack.depth > node->depth) {
            const tl_frame *frame = &self->profile->frames.items[stack.frames[stack.depth - 1 - node->depth]];
            callee = frame->function;
            self->is_inlined[id] = frame->inlined;
        }
        entries[i] = tl_pair(callee, id);
        sorted = sorted && (i == node->begin || entries[i - 1] >> 32 <= callee);
        self->tree->stack_nodes[id] = index;
    }
    if (!sorted) tl_sort(entries + node->begin, node->end - node->begin, sizeof *entries, tl_compare_u64);
}

static bool add_children(builder *self, uint32_t index) {
    group_by_callee(self, index);
    tl_flame_tree *tree = self->tree;
    const tl_flame_node node = tree->nodes.items[index];
    const uint64_t *entries = self->stacks.items;
    size_t first_child = tree->nodes.count;
    for (uint32_t at = node.begin; at < node.end && entries[at] >> 32 != TL_NONE;) {
        tl_flame_node child = {index, (uint32_t)(entries[at] >> 32), node.depth + 1, .begin = at};
        for (; at < node.end && entries[at] >> 32 == child.function; at++) {
            uint32_t stack = (uint32_t)entries[at];
            child.weight += self->weights[stack];
            if (self->is_inlined[stack]) child.inlined_weight += self->weights[stack];
        }
        child.end = at;
        if (child.weight >= self->least_weight && !TL_PUSH(self->arena, &tree->nodes, child)) return false;
    }
    tl_sort(tree->nodes.items + first_child, tree->nodes.count - first_child, sizeof node, heaviest_first);
    return true;
}

bool tl_build_flame_tree(tl_arena *arena, const tl_profile *profile, const int64_t *stack_weights,
                         size_t most_nodes, tl_flame_tree *tree) {
    *tree = (tl_flame_tree){.stack_nodes = TL_NEW(arena, uint32_t, tl_profile_stack_count(profile))};
    builder self = {.arena = arena, .profile = profile, .weights = stack_weights, .tree = tree};
    if (!(self.is_inlined = TL_NEW(arena, bool, tl_profile_stack_count(profile)))) return false;
    tl_flame_node root = {.parent = TL_NONE, .function = TL_NONE};
    for (uint32_t stack = 0; stack < tl_profile_stack_count(profile); stack++) {
        if (stack_weights[stack] <= 0) continue;
        if (!TL_PUSH(arena, &self.stacks, stack)) return false;
        root.weight += stack_weights[stack];
        root.end++;
    }
    if (!tree->stack_nodes || !TL_PUSH(arena, &tree->nodes, root)) return false;

    for (uint32_t next = 0; next < tree->nodes.count;) {
        if (!add_children(&self, next++)) return false;
        if (tree->nodes.count <= most_nodes) continue;
        // Too many nodes: start again and drop heavier branches. If only the heaviest are left, the stacks
        // are just too deep, and are cut here.
        if (self.least_weight > root.weight / 4) {
            while (next < tree->nodes.count) group_by_callee(&self, next++);
            break;
        }
        self.least_weight = TL_MAX(self.least_weight * 2, root.weight / (int64_t)most_nodes / 2 + 1);
        tree->nodes.count = 1;
        next = 0;
    }
    TL_RELEASE(arena, &self.stacks);
    return true;
}

int64_t tl_pruned_weight(const tl_profile *profile, const tl_flame_tree *tree, const int64_t *stack_weights) {
    int64_t weight = 0;
    for (uint32_t stack = 0; stack < tl_profile_stack_count(profile); stack++)
        if (tl_pruned_frames(profile, tree, stack)) weight += stack_weights[stack];
    return weight;
}
