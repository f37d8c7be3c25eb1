#include "model/stack_order.h"
#include "tests/unit/unit.h"
#include "writers/html/flame_tree.h"

static void keys_are_sorted_and_ties_keep_their_order(void) {
    static const size_t counts[] = {0, 1, 15, 17, 100, 512, 513, 5000};
    uint64_t seed = 1;
    for (size_t round = 0; round < TL_COUNT_OF(counts); round++) {
        size_t count = counts[round], wrong = 0;
        tl_keyed *items = TL_NEW(test_arena(), tl_keyed, count);
        uint64_t *keys = TL_NEW(test_arena(), uint64_t, count);
        for (uint32_t i = 0; i < count; i++)
            items[i] = (tl_keyed){keys[i] = test_random(&seed) & 0x8100000300001001U, i};
        CU_ASSERT_FATAL(tl_sort_by_key(test_arena(), items, count));
        for (size_t i = 0; i < count; i++) {
            wrong += items[i].key != keys[items[i].index];
            if (i)
                wrong += items[i - 1].key == items[i].key ? items[i - 1].index >= items[i].index
                                                          : items[i - 1].key > items[i].key;
        }
        CU_ASSERT_EQUAL(wrong, 0);
    }
}

enum {
    FUNCTIONS = 300,
    STACKS = 6000,
    DEEPEST = 30
};

// Each stack has part of the root of the one before. A frame's index is its function's.
static tl_profile random_profile(void) {
    tl_profile profile = tl_profile_new(test_arena(), TL_METRIC_CPU);
    for (int i = 0; i < FUNCTIONS; i++)
        tl_profile_add_named_frame(&profile, tl_format(test_arena(), "F%d", i));
    uint32_t frames[DEEPEST] = {0};
    uint64_t seed = 2;
    while (tl_profile_stack_count(&profile) < STACKS) {
        for (size_t i = test_random(&seed) % (DEEPEST + 1); i-- > 0;)
            frames[i] = (uint32_t)(test_random(&seed) % 2 * (FUNCTIONS - 1));
        size_t depth = 1 + test_random(&seed) % DEEPEST;
        tl_profile_add_stack(&profile, frames + DEEPEST - depth, depth);
    }
    return profile;
}

static uint32_t from_root(tl_stack stack, uint32_t level) {
    return stack.frames[stack.depth - 1 - level];
}

static bool is_in_order(tl_stack a, tl_stack b, uint32_t common) {
    uint32_t level = 0;
    while (level < TL_MIN(a.depth, b.depth) && from_root(a, level) == from_root(b, level)) level++;
    return level == common &&
           (level == a.depth || (level < b.depth && from_root(a, level) < from_root(b, level)));
}

static void stacks_are_sorted_from_the_root(void) {
    tl_profile profile = random_profile();
    uint32_t ranks[FUNCTIONS], stacks[2 * STACKS];
    for (uint32_t i = 0; i < FUNCTIONS; i++) ranks[i] = i;
    for (uint32_t i = 0; i < TL_COUNT_OF(stacks); i++) stacks[i] = i % STACKS;
    for (unsigned threads = 1; threads <= 3; threads += 2) {
        test_arena()->diag->threads = threads;
        tl_stack_order order;
        CU_ASSERT_FATAL(tl_order_stacks(
            test_arena(), &(tl_stack_list){&profile, ranks, FUNCTIONS, stacks, TL_COUNT_OF(stacks)}, &order));
        size_t wrong = 0;
        for (size_t i = 1; i < TL_COUNT_OF(stacks); i++) {
            uint32_t before = order.items[i - 1].index, index = order.items[i].index;
            wrong += !is_in_order(tl_profile_stack(&profile, stacks[before]),
                                  tl_profile_stack(&profile, stacks[index]), order.common[i]);
            wrong += i % 2 && index != before + STACKS;
        }
        CU_ASSERT_EQUAL(wrong, 0);
    }
}

static size_t nodes_of_at_least(const tl_flame_tree *tree, int64_t weight) {
    size_t count = 0;
    TL_EACH(const tl_flame_node, node, &tree->nodes) count += node->weight >= weight;
    return count;
}

static void a_tree_is_pruned_no_more_than_it_must_be(void) {
    tl_profile profile = random_profile();
    int64_t weights[STACKS];
    for (size_t i = 0; i < STACKS; i++) weights[i] = 1;
    tl_flame_stacks sorted;
    tl_flame_tree whole, pruned;
    CU_ASSERT_FATAL(tl_sort_flame_stacks(test_arena(), &profile, weights, &sorted) &&
                    tl_build_flame_tree(test_arena(), &sorted, (size_t)STACKS * DEEPEST, &whole));
    CU_ASSERT_EQUAL(tl_pruned_weight(&profile, &whole, weights), 0);
    // Limits of weight double from 1 here, so one node less than a limit leaves must bring the next.
    for (int64_t least = 1; least <= 2; least++) {
        size_t most = nodes_of_at_least(&whole, least);
        CU_ASSERT_FATAL(most > STACKS / 2 + 1 && tl_build_flame_tree(test_arena(), &sorted, most, &pruned));
        CU_ASSERT_EQUAL(pruned.nodes.count, most);
        CU_ASSERT_FATAL(tl_build_flame_tree(test_arena(), &sorted, most - 1, &pruned));
        CU_ASSERT_EQUAL(pruned.nodes.count, nodes_of_at_least(&whole, 2 * least));
    }
}

SUITE(stack_order) {
    RUN(keys_are_sorted_and_ties_keep_their_order);
    RUN(stacks_are_sorted_from_the_root);
    RUN(a_tree_is_pruned_no_more_than_it_must_be);
}
