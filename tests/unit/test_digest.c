#include "base/units.h"
#include "tests/unit/unit.h"
#include "writers/html/digest.h"
#include "writers/html/flame_tree.h"
#include "writers/html/names.h"

enum {
    FUNCTIONS = 12,
    THREADS = 40,
    TICKS = 1500,
    DEEPEST = 30
};

static uint32_t random_stack(tl_profile *profile, uint64_t *seed) {
    uint32_t frames[DEEPEST], depth = 1 + (uint32_t)(test_random(seed) % DEEPEST);
    for (uint32_t i = 0; i < depth; i++) frames[i] = (uint32_t)(test_random(seed) % FUNCTIONS);
    return tl_profile_add_stack(profile, frames, depth);
}

// Frame i is in function i.
static tl_profile named_profile(void) {
    tl_profile profile = tl_profile_new(test_arena(), TL_METRIC_CPU);
    for (int i = 0; i < FUNCTIONS; i++) tl_profile_add_named_frame(&profile, (char[]){(char)('A' + i), 0});
    return profile;
}

static tl_profile random_profile(uint64_t seed) {
    tl_profile profile = named_profile();
    profile.has_ticks = true;
    uint32_t busy_until[THREADS] = {0};
    for (uint32_t thread = 0; thread < THREADS; thread++)
        CU_ASSERT(TL_PUSH(test_arena(), &profile.threads, (tl_thread){.id = thread}));
    for (uint32_t tick = 0; tick < TICKS; tick++) {
        tl_profile_add_moment(&profile, (int64_t)tick * TL_NS_PER_MS,
                              1 + (int64_t)(test_random(&seed) % 999));
        for (uint32_t thread = 0; thread < THREADS; thread++) {
            if (busy_until[thread] > tick) continue;
            uint32_t count = 1 + (uint32_t)(test_random(&seed) % 25);
            busy_until[thread] = TL_MIN(tick + count, TICKS);
            uint32_t context = tl_profile_add_context(&profile, (tl_context){thread, TL_NONE});
            tl_sample sample = tl_sample_of(tick, busy_until[thread] - tick, random_stack(&profile, &seed),
                                            context, TL_STATE_RUNNING);
            CU_ASSERT(TL_PUSH(test_arena(), &profile.all_samples, sample));
        }
    }
    return profile;
}

static void every_budget_keeps_each_functions_own_weight_in_each_bucket(void) {
    tl_profile profile = random_profile(3);
    const size_t budgets[] = {SIZE_MAX, 6000, 4000, 2000, 1};
    size_t last_count = SIZE_MAX;
    for (size_t i = 0; i < TL_COUNT_OF(budgets); i++) {
        tl_digest digest;
        CU_ASSERT_FATAL(
            tl_digest_profile(test_arena(), &profile, 0, (int64_t)TICKS * TL_NS_PER_MS, budgets[i], &digest));
        CU_ASSERT(digest.cells.count <= last_count);
        last_count = digest.cells.count;
        CU_ASSERT_EQUAL(digest.threads.count + digest.merged_threads, THREADS);

        int64_t(*left)[FUNCTIONS] = tl_alloc(test_arena(), digest.bucket_count, sizeof *left);
        TL_EACH_SAMPLE(sample, &profile) {
            uint32_t leaf = tl_profile_stack(&profile, sample->stack).frames[0];
            for (uint32_t tick = sample->first; tick < sample->first + sample->count; tick++)
                left[profile.times.items[tick] / digest.step][leaf] += tl_moments_weight(&profile, tick, 1);
        }
        TL_EACH(const tl_digest_cell, cell, &digest.cells) {
            left[cell->bucket][digest.tree.nodes.items[cell->node].function] -= cell->weight;
        }
        bool balanced = true;
        for (uint32_t bucket = 0; bucket < digest.bucket_count; bucket++)
            for (int function = 0; function < FUNCTIONS; function++) balanced &= !left[bucket][function];
        CU_ASSERT(balanced);
    }
    CU_ASSERT(last_count < 4000);
}

static void a_stack_deeper_than_the_budget_is_cut_and_keeps_its_weight(void) {
    tl_profile profile = named_profile();
    tl_profile_add_stack(&profile, TL_NEW(test_arena(), uint32_t, 5000), 5000);
    const int64_t weight = 7;
    tl_flame_tree tree;
    tl_flame_stacks sorted;
    CU_ASSERT_FATAL(tl_sort_flame_stacks(test_arena(), &profile, &weight, &sorted));
    CU_ASSERT_FATAL(tl_build_flame_tree(test_arena(), &sorted, 100, &tree));
    CU_ASSERT_EQUAL(tree.nodes.count, 101);
    CU_ASSERT_EQUAL(tl_pruned_frames(&profile, &tree, 0), 4900);
    CU_ASSERT_EQUAL(tl_pruned_weight(&profile, &tree, &weight), weight);
}

static void short_names_lose_only_namespaces(void) {
    const char *const names[][3] = {
        {"Shop.Cart", ".ctor", "Cart..ctor"},
        {"Shop.Checkout+Pipe #1 stage #1 at line 11@11", "Invoke",
         "Checkout+Pipe #1 stage #1 at line 11@11.Invoke"},
        {"A.Map`2[System.Int32,Shop.Item]", "System.IDisposable.Dispose",
         "Map`2[Int32,Item].System.IDisposable.Dispose"},
    };
    tl_profile profile = named_profile();
    for (size_t i = 0; i < TL_COUNT_OF(names); i++) {
        tl_function function = {.name = tl_format(test_arena(), "%s.%s", names[i][0], names[i][1]),
                                .type_length = (uint32_t)strlen(names[i][0])};
        CU_ASSERT_STRING_EQUAL(tl_short_function_name(test_arena(), &profile, &function), names[i][2]);
    }
}

SUITE(digest) {
    RUN(every_budget_keeps_each_functions_own_weight_in_each_bucket);
    RUN(a_stack_deeper_than_the_budget_is_cut_and_keeps_its_weight);
    RUN(short_names_lose_only_namespaces);
}
