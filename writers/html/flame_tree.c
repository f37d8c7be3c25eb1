// The stacks are sorted once, which makes each node a run of them. The tree is then split from the top down,
// so a pruned branch costs no memory, however many stacks are in it.
#include "writers/html/flame_tree.h"

#include "model/stack_order.h"

typedef struct {
    tl_arena *arena, *scratch;
    const tl_flame_stacks *sorted;
    tl_flame_tree *tree;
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

static bool sort_stacks(tl_arena *arena, tl_flame_stacks *self) {
    const tl_profile *profile = self->profile;
    tl_u32_array given = {0};
    uint32_t *functions = TL_NEW(arena, uint32_t, profile->frames.count);
    for (size_t i = 0; functions && i < profile->frames.count; i++)
        functions[i] = profile->frames.items[i].function;
    for (uint32_t stack = 0; stack < tl_profile_stack_count(profile); stack++)
        if (self->weights[stack] > 0 && !TL_PUSH(arena, &given, stack)) return false;
    tl_stack_list list = {profile, functions, profile->functions.count, given.items, given.count};
    tl_stack_order order;
    if (!functions || !tl_order_stacks(arena, &list, &order) ||
        !TL_RESERVE(arena, &self->stacks, given.count))
        return false;
    for (size_t i = 0; i < given.count; i++)
        self->stacks.items[self->stacks.count++] = given.items[order.items[i].index];
    self->common = order.common;
    tl_block_free(arena, order.items);
    TL_RELEASE(arena, &given);
    return true;
}

static bool measure_stacks(tl_arena *arena, tl_flame_stacks *self) {
    self->depths = TL_NEW(arena, uint32_t, self->stacks.count);
    self->weight_before = TL_NEW(arena, int64_t, self->stacks.count + 1);
    if (!self->depths || !self->weight_before) return false;
    for (size_t i = 0; i < self->stacks.count; i++) {
        self->depths[i] = tl_profile_stack(self->profile, self->stacks.items[i]).depth;
        self->weight_before[i + 1] = self->weight_before[i] + self->weights[self->stacks.items[i]];
    }
    return true;
}

bool tl_sort_flame_stacks(tl_arena *arena, const tl_profile *profile, const int64_t *stack_weights,
                          tl_flame_stacks *sorted) {
    *sorted = (tl_flame_stacks){profile, .weights = stack_weights};
    return sort_stacks(arena, sorted) && measure_stacks(arena, sorted);
}

static const tl_frame *frame_at(const builder *self, size_t position, uint32_t depth) {
    tl_stack stack = tl_profile_stack(self->sorted->profile, self->sorted->stacks.items[position]);
    return &self->sorted->profile->frames.items[stack.frames[stack.depth - depth]];
}

// Consecutive nodes of one weight, each the only child of the one before.
typedef struct {
    uint32_t begin, depth; // Its first stack, and the depth of its last node.
} chain;

typedef struct {
    int64_t least_weight;
    size_t nodes;
} pruning;

enum {
    MOST_PRUNINGS = 66
};

// Ends the open chains that are deeper than `depth` before the stack at `end`, and counts their nodes towards
// the heaviest pruning that keeps them. Returns the first stack of the last that it ended.
static uint32_t end_chains(const builder *self, chain *open, size_t *count, uint32_t end, uint32_t depth,
                           pruning *prunings) {
    uint32_t begin = end;
    while (open[*count - 1].depth > depth) {
        chain ended = open[--*count];
        int64_t weight = self->sorted->weight_before[end] - self->sorted->weight_before[begin = ended.begin];
        pruning *keeper = prunings;
        while (keeper[1].least_weight && keeper[1].least_weight <= weight) keeper++;
        keeper->nodes += ended.depth - TL_MAX(open[*count - 1].depth, depth);
    }
    return begin;
}

static bool count_nodes(const builder *self, pruning *prunings) {
    TL_ARRAY(chain) open = {0};
    if (!TL_PUSH(self->scratch, &open, (chain){0, 0})) return false;
    for (uint32_t i = 0; i < self->sorted->stacks.count; i++) {
        uint32_t begin = end_chains(self, open.items, &open.count, i, self->sorted->common[i], prunings);
        if ((TL_LAST(&open).depth < self->sorted->common[i] &&
             !TL_PUSH(self->scratch, &open, (chain){begin, self->sorted->common[i]})) ||
            (self->sorted->common[i] < self->sorted->depths[i] &&
             !TL_PUSH(self->scratch, &open, (chain){i, self->sorted->depths[i]})))
            return false;
    }
    end_chains(self, open.items, &open.count, (uint32_t)self->sorted->stacks.count, 0, prunings);
    return true;
}

// Drops ever heavier branches until few enough nodes are left, or only the heaviest branches.
static bool choose_least_weight(builder *self, size_t most_nodes) {
    int64_t whole = self->sorted->weight_before[self->sorted->stacks.count];
    pruning prunings[MOST_PRUNINGS] = {{0, 0}, {whole / (int64_t)most_nodes / 2 + 1, 0}},
            *last = prunings + 1;
    for (; last->least_weight <= whole / 4; last++) last[1].least_weight = 2 * last->least_weight;
    if (!count_nodes(self, prunings)) return false;
    for (size_t nodes = 1 + last->nodes; last > prunings && (nodes += last[-1].nodes) <= most_nodes;) last--;
    self->least_weight = last->least_weight;
    return true;
}

static void place_stacks(const builder *self, uint32_t begin, uint32_t end, uint32_t node) {
    for (uint32_t i = begin; i < end; i++) self->tree->stack_nodes[self->sorted->stacks.items[i]] = node;
}

static bool add_children(builder *self, uint32_t index) {
    tl_flame_tree *tree = self->tree;
    const tl_flame_node node = tree->nodes.items[index];
    size_t first_child = tree->nodes.count;
    uint32_t at = node.begin;
    while (at < node.end && self->sorted->depths[at] == node.depth) at++;
    place_stacks(self, node.begin, at, index);
    while (at < node.end) {
        tl_flame_node child = {index, .depth = node.depth + 1, .begin = at++};
        while (at < node.end && self->sorted->common[at] > node.depth) at++;
        child.end = at;
        child.weight = self->sorted->weight_before[at] - self->sorted->weight_before[child.begin];
        if (child.weight < self->least_weight) {
            place_stacks(self, child.begin, child.end, index);
            continue;
        }
        child.function = frame_at(self, child.begin, child.depth)->function;
        if (!TL_PUSH(self->arena, &tree->nodes, child)) return false;
    }
    tl_sort(tree->nodes.items + first_child, tree->nodes.count - first_child, sizeof node, heaviest_first);
    return true;
}

// If the heaviest branches alone have too many nodes, their stacks are just too deep, and are cut.
static bool add_nodes(builder *self, size_t most_nodes) {
    tl_flame_tree *tree = self->tree;
    tl_flame_node root = {TL_NONE, TL_NONE, .weight = self->sorted->weight_before[self->sorted->stacks.count],
                          .end = (uint32_t)self->sorted->stacks.count};
    if (!TL_PUSH(self->arena, &tree->nodes, root)) return false;
    for (uint32_t next = 0; next < tree->nodes.count; next++) {
        if (next && tree->nodes.count > most_nodes)
            place_stacks(self, tree->nodes.items[next].begin, tree->nodes.items[next].end, next);
        else if (!add_children(self, next))
            return false;
    }
    return true;
}

static void weigh_inlined_frames(const builder *self) {
    bool has_any = false;
    TL_EACH(const tl_frame, frame, &self->sorted->profile->frames) has_any |= frame->inlined;
    tl_flame_node *nodes = self->tree->nodes.items;
    for (size_t i = 0; has_any && i < self->sorted->stacks.count; i++) {
        int64_t weight = self->sorted->weight_before[i + 1] - self->sorted->weight_before[i];
        for (tl_flame_node *node = &nodes[self->tree->stack_nodes[self->sorted->stacks.items[i]]];
             node != nodes; node = &nodes[node->parent])
            node->inlined_weight += frame_at(self, i, node->depth)->inlined ? weight : 0;
    }
}

bool tl_build_flame_tree(tl_arena *arena, const tl_flame_stacks *sorted, size_t most_nodes,
                         tl_flame_tree *tree) {
    *tree = (tl_flame_tree){.stack_nodes = TL_NEW(arena, uint32_t, tl_profile_stack_count(sorted->profile))};
    tl_arena scratch = tl_arena_new(arena->diag);
    builder self = {arena, &scratch, sorted, .tree = tree};
    bool ok = tree->stack_nodes && choose_least_weight(&self, most_nodes) && add_nodes(&self, most_nodes);
    if (ok) weigh_inlined_frames(&self);
    tl_arena_free(&scratch);
    return ok;
}

int64_t tl_pruned_weight(const tl_profile *profile, const tl_flame_tree *tree, const int64_t *stack_weights) {
    int64_t weight = 0;
    for (uint32_t stack = 0; stack < tl_profile_stack_count(profile); stack++)
        if (tl_pruned_frames(profile, tree, stack)) weight += stack_weights[stack];
    return weight;
}
