// Each node owns a range of the samples and splits it among its children, keeping the order of time. Only the
// branches that are shown are ever built: the full tree of a large trace has millions of nodes.
#include "analyzer/profile/call_tree.h"

#include "analyzer/profile/totals.h"

// A sample on its way through the tree.
typedef struct {
    const uint32_t *frame; // The next one.
    uint32_t frames_left;
    uint32_t sample : 31;
    uint32_t is_leaf : 1; // In a tree of callers: the match is the leaf.
} walker;

typedef struct {
    tl_tree_node node;
    const char *name;
    uint32_t first, count; // The walkers that go on below it.
} branch;

typedef struct {
    tl_arena *scratch;
    const tl_profile *profile;
    const tl_tree_options *options;
    tl_call_tree *tree;
    walker *walkers, *spare;
    uint32_t *branch_of_function; // TL_NONE between splits.
    TL_ARRAY(branch) pending;
} tree_builder;

static uint32_t function_at(const tree_builder *builder, const uint32_t *frame) {
    return builder->profile->frames.items[*frame].function;
}

static uint32_t start_walkers(tree_builder *builder) {
    const bool *callers_of = builder->options->callers_of;
    uint32_t count = 0;
    for (uint32_t i = 0; i < builder->profile->all_samples.count; i++) {
        const tl_sample *sample = &builder->profile->all_samples.items[i];
        if (!tl_is_in_view(builder->profile, sample)) continue;
        tl_stack stack = tl_profile_stack(builder->profile, sample->stack);
        uint32_t start = callers_of ? 0 : stack.depth - 1;
        while (callers_of && start < stack.depth && !callers_of[function_at(builder, &stack.frames[start])])
            start++;
        if (start < stack.depth)
            builder->walkers[count++] =
                (walker){stack.frames + start, callers_of ? stack.depth - start : stack.depth, i & INT32_MAX,
                         start == 0};
    }
    return count;
}

// Lightest first, because the last pending branch is the next to be shown.
static int compare_branches(const void *left, const void *right) {
    const branch *a = left, *b = right;
    if (a->node.total.weight != b->node.total.weight)
        return TL_COMPARE(a->node.total.weight, b->node.total.weight);
    int order = strcmp(b->name, a->name);
    return order ? order : TL_COMPARE(b->node.function, a->node.function);
}

static bool add_up_children(tree_builder *builder, const branch *parent, uint32_t parent_index,
                            uint32_t depth) {
    const tl_profile *profile = builder->profile;
    for (const walker *at = builder->walkers + parent->first, *end = at + parent->count; at < end; at++) {
        uint32_t function = function_at(builder, at->frame), *index = &builder->branch_of_function[function];
        if (*index == TL_NONE) {
            *index = (uint32_t)builder->pending.count;
            branch child = {.node = {.function = function, .parent = parent_index, .depth = depth},
                            .name = profile->functions.items[function].name};
            if (!TL_PUSH(builder->scratch, &builder->pending, child)) return false;
        }
        branch *child = &builder->pending.items[*index];
        const tl_sample *sample = &profile->all_samples.items[at->sample];
        int64_t weight = tl_sample_weight(profile, sample), samples = tl_sample_occurrences(profile, sample);
        tl_amount_add(&child->node.total, sample, weight, samples);
        if (profile->frames.items[*at->frame].inlined) child->node.inlined_weight += weight;
        if (builder->options->callers_of ? at->is_leaf && depth == 0 : at->frames_left == 1)
            tl_amount_add(&child->node.self, sample, weight, samples);
        child->count += at->frames_left > 1;
    }
    return true;
}

static void hand_down_walkers(tree_builder *builder, const branch *parent, size_t first_child) {
    uint32_t next = parent->first;
    for (size_t i = first_child; i < builder->pending.count; i++) {
        branch *child = &builder->pending.items[i];
        child->first = next;
        next += child->count;
        child->count = 0;
    }
    for (uint32_t i = 0; i < parent->count; i++) {
        walker moved = builder->walkers[parent->first + i];
        if (!--moved.frames_left) continue;
        branch *child =
            &builder->pending.items[builder->branch_of_function[function_at(builder, moved.frame)]];
        moved.frame += builder->options->callers_of ? 1 : -1;
        builder->spare[child->first + child->count++] = moved;
    }
    memcpy(builder->walkers + parent->first, builder->spare + parent->first,
           (next - parent->first) * sizeof(walker));
}

static bool split(tree_builder *builder, const branch *parent, uint32_t parent_index, uint32_t depth) {
    if (!parent->count) return true;
    if (depth >= builder->options->most_depth) return builder->tree->truncated = true;
    size_t first_child = builder->pending.count, kept = first_child;
    if (!add_up_children(builder, parent, parent_index, depth)) return false;
    hand_down_walkers(builder, parent, first_child);
    for (size_t i = first_child; i < builder->pending.count; i++) {
        branch child = builder->pending.items[i];
        builder->branch_of_function[child.node.function] = TL_NONE;
        // The functions that the user asked about are shown however small they are.
        bool asked_for = builder->options->callers_of && depth == 0;
        if (asked_for || tl_share(builder->profile, child.node.total, builder->tree->whole) >=
                             builder->options->least_share)
            builder->pending.items[kept++] = child;
        else
            builder->tree->truncated = true;
    }
    builder->pending.count = kept;
    if (kept == first_child) return true;
    tl_sort(builder->pending.items + first_child, kept - first_child, sizeof(branch), compare_branches);
    builder->pending.items[first_child].node.is_last_child = true;
    return true;
}

static bool grow_tree(tl_arena *arena, tree_builder *builder) {
    size_t samples = tl_samples_in_view(builder->profile);
    builder->walkers = TL_BLOCK(builder->scratch, walker, samples);
    builder->spare = TL_BLOCK(builder->scratch, walker, samples);
    builder->branch_of_function = tl_new_indices(builder->scratch, builder->profile->functions.count);
    if (!tl_ok(arena->diag) || !split(builder, &(branch){.count = start_walkers(builder)}, TL_NONE, 0))
        return false;
    while (builder->pending.count) {
        branch next = builder->pending.items[--builder->pending.count];
        uint32_t index = (uint32_t)builder->tree->nodes.count;
        if (!TL_PUSH(arena, &builder->tree->nodes, next.node) ||
            !split(builder, &next, index, next.node.depth + 1))
            return false;
    }
    return true;
}

bool tl_build_call_tree(tl_arena *arena, const tl_profile *profile, const tl_tree_options *options,
                        tl_call_tree *tree) {
    *tree = (tl_call_tree){.whole = tl_whole_amount(profile)};
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = grow_tree(
        arena, &(tree_builder){.scratch = &scratch, .profile = profile, .options = options, .tree = tree});
    tl_arena_free(&scratch);
    return ok;
}
