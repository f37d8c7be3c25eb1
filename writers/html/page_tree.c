#include "writers/html/page_tree.h"

#include "writers/html/names.h"

// The functions of the nodes that stand for pruned frames.
#define PRUNED_WITH_OWN_CODE (TL_NONE - 1)
#define PRUNED_WITHOUT_OWN_CODE (TL_NONE - 2)

typedef struct {
    tl_arena *arena;
    const tl_profile *profile;
    tl_page_tree *tree;
    tl_map added; // The nodes below those that were kept, by parent and function.
    bool *is_own; // Per function.
    bool has_own_code;
    bool has_gaps; // In the stack at hand.
} pruner;

// Finds or adds a node. TL_NONE when there is no memory.
static uint32_t child_of(pruner *self, uint32_t parent, uint32_t function) {
    uint32_t *index =
        parent == TL_NONE ? NULL : tl_map_at(self->arena, &self->added, tl_pair(parent, function));
    if (!index) return TL_NONE;
    if (*index == TL_NONE &&
        TL_PUSH(self->arena, &self->tree->nodes, (tl_page_node){parent, function, false}))
        *index = (uint32_t)self->tree->nodes.count - 1;
    return *index;
}

static uint32_t function_at(const pruner *self, tl_stack stack, uint32_t position) {
    return self->profile->frames.items[stack.frames[position]].function;
}

// The position of the innermost own frame from `first` on, or `end` if there is none before that.
static uint32_t find_own_frame(const pruner *self, tl_stack stack, uint32_t first, uint32_t end) {
    if (!self->has_own_code) return end;
    while (first < end && !self->is_own[function_at(self, stack, first)]) first++;
    return first;
}

// Adds the frame at `kept` under `parent`. One node stands for the frames between it and the position `end`.
static uint32_t add_after_gap(pruner *self, uint32_t parent, tl_stack stack, uint32_t kept, uint32_t end) {
    if (kept + 1 < end) {
        bool hides_own_code = find_own_frame(self, stack, kept + 1, end) < end;
        parent = child_of(self, parent, hides_own_code ? PRUNED_WITH_OWN_CODE : PRUNED_WITHOUT_OWN_CODE);
        self->has_gaps = true;
    }
    uint32_t node = child_of(self, parent, function_at(self, stack, kept));
    if (node != TL_NONE)
        self->tree->nodes.items[node].inlined |= self->profile->frames.items[stack.frames[kept]].inlined;
    return node;
}

// Of the `lost` innermost frames, puts back the leaf and the innermost own one. Returns the leaf's node.
static uint32_t add_shortened(pruner *self, uint32_t parent, tl_stack stack, uint32_t lost) {
    uint32_t own = find_own_frame(self, stack, 0, lost);
    if (own == 0 || own == lost) return add_after_gap(self, parent, stack, 0, lost);
    return add_after_gap(self, add_after_gap(self, parent, stack, own, lost), stack, 0, own);
}

static bool shorten_stacks(pruner *self, const tl_flame_tree *kept, const int64_t *stack_weights) {
    for (uint32_t stack = 0; stack < tl_profile_stack_count(self->profile); stack++) {
        uint32_t lost = tl_pruned_frames(self->profile, kept, stack), *node = &self->tree->stack_nodes[stack];
        if (!lost || stack_weights[stack] <= 0) continue;
        self->has_gaps = false;
        *node = add_shortened(self, *node, tl_profile_stack(self->profile, stack), lost);
        if (*node == TL_NONE) return false;
        if (self->has_gaps) self->tree->pruned_weight += stack_weights[stack];
    }
    return true;
}

bool tl_page_tree_of(tl_arena *arena, const tl_flame_stacks *sorted, const tl_flame_tree *kept,
                     tl_page_tree *tree) {
    const tl_profile *profile = sorted->profile;
    pruner self = {arena, profile, tree, .is_own = TL_NEW(arena, bool, profile->functions.count)};
    if (!self.is_own) return false;
    for (size_t i = 0; i < profile->functions.count; i++)
        self.has_own_code |= self.is_own[i] =
            tl_shown_category(&profile->functions.items[i]) == TL_CATEGORY_OWN;
    *tree = (tl_page_tree){.stack_nodes = kept->stack_nodes};
    TL_EACH(const tl_flame_node, node, &kept->nodes) {
        if (!TL_PUSH(arena, &tree->nodes,
                     (tl_page_node){node->parent, node->function, tl_is_mostly_inlined(node)}))
            return false;
    }
    return shorten_stacks(&self, kept, sorted->weights);
}

bool tl_build_page_tree(tl_arena *arena, const tl_profile *profile, const int64_t *stack_weights,
                        size_t most_nodes, tl_page_tree *tree) {
    tl_flame_stacks sorted;
    tl_flame_tree kept;
    return tl_sort_flame_stacks(arena, profile, stack_weights, &sorted) &&
           tl_build_flame_tree(arena, &sorted, most_nodes, &kept) &&
           tl_page_tree_of(arena, &sorted, &kept, tree);
}

static uint32_t page_function_of(tl_page *page, const tl_profile *profile, uint32_t function) {
    if (function < profile->functions.count)
        return tl_page_function(page, profile, &profile->functions.items[function]);
    return tl_page_pruned_function(page, function == PRUNED_WITH_OWN_CODE);
}

// A function has many nodes, and finding it in the page means hashing all its names.
static void write_node_functions(tl_page *page, const tl_profile *profile, const tl_page_tree *tree) {
    tl_map known = {0};
    for (size_t i = 1; i < tree->nodes.count; i++) {
        uint32_t function = tree->nodes.items[i].function, *index = tl_map_at(page->arena, &known, function);
        if (!index) break;
        if (*index == TL_NONE) *index = page_function_of(page, profile, function);
        tl_json_integer(&page->json, NULL, *index);
    }
    tl_map_release(page->arena, &known);
}

void tl_page_add_tree(tl_page *page, const tl_profile *profile, const tl_page_tree *tree) {
    tl_json *json = &page->json;
    tl_json_begin_object(json, "tree");
    tl_json_begin_array(json, "parents");
    tl_json_integer(json, NULL, 0);
    for (size_t i = 1; i < tree->nodes.count; i++) tl_json_integer(json, NULL, tree->nodes.items[i].parent);
    tl_json_end_array(json);
    tl_json_begin_array(json, "functions");
    tl_json_integer(json, NULL, 0);
    write_node_functions(page, profile, tree);
    tl_json_end_array(json);
    tl_json_begin_array(json, "inlined");
    for (size_t i = 1; i < tree->nodes.count; i++)
        if (tree->nodes.items[i].inlined) tl_json_unsigned(json, NULL, i);
    tl_json_end_array(json);
    tl_json_end_object(json);
}
