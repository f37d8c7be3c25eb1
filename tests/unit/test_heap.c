#include "analyzer/heap/paths.h"
#include "analyzer/heap/types.h"
#include "tests/unit/unit.h"

#include <string.h>

// Objects of 1 byte and `types` types, each with `degree` references for the caller to fill in. A root holds
// the first.
static tl_heap new_heap(uint32_t objects, uint32_t degree, uint32_t types) {
    tl_arena *arena = test_arena();
    tl_heap heap = {.arena = arena,
                    .object_count = objects,
                    .object_types = TL_NEW(arena, uint32_t, objects),
                    .sizes = TL_NEW(arena, uint32_t, objects),
                    .edge_starts = TL_NEW(arena, uint32_t, objects + 1),
                    .edges = TL_NEW(arena, uint32_t, (size_t)objects * degree)};
    for (uint32_t i = 0; i < objects; i++) {
        heap.object_types[i] = i % types;
        heap.sizes[i] = 1;
        heap.edge_starts[i + 1] = (i + 1) * degree;
    }
    for (uint32_t i = 0; i < types; i++) {
        tl_reported_type type = {
            .name = tl_format(arena, "T%u", i), .module = TL_NONE, .has_instances = true, .multiplier = 1};
        CU_ASSERT(TL_PUSH(arena, &heap.reported, type));
    }
    CU_ASSERT(TL_PUSH(arena, &heap.roots, (tl_heap_root){.label = "stack", .kind = TL_ROOT_STACK}));
    CU_ASSERT(tl_name_heap_types(&heap));
    return heap;
}

enum {
    SMALL = 60
};

static uint32_t reach_without(const tl_heap *heap, uint32_t removed) {
    bool seen[SMALL + 1] = {0};
    uint32_t stack[4 * SMALL], depth = 0, count = 0;
    seen[removed] = true;
    TL_EACH(const tl_heap_root, root, &heap->roots) stack[depth++] = root->object;
    while (depth) {
        uint32_t object = stack[--depth];
        if (seen[object]) continue;
        seen[object] = true;
        count++;
        for (uint32_t edge = heap->edge_starts[object]; edge < heap->edge_starts[object + 1]; edge++)
            stack[depth++] = heap->edges[edge];
    }
    return count;
}

static void each_object_retains_what_its_removal_loses(void) {
    size_t wrong = 0;
    for (uint64_t turn = 0, seed = 1; turn < 600; turn++) {
        uint32_t degree = 1 + (uint32_t)(turn % 3), spread = 3 + (uint32_t)(turn % 20);
        tl_heap heap = new_heap(SMALL, degree, 1);
        for (uint32_t edge = 0; edge < SMALL * degree; edge++)
            heap.edges[edge] =
                (uint32_t)((edge / degree + SMALL - spread / 3 + test_random(&seed) % spread) % SMALL);
        for (uint64_t extra = turn % 4; extra; extra--)
            CU_ASSERT(TL_PUSH(heap.arena, &heap.roots,
                              (tl_heap_root){.object = (uint32_t)(test_random(&seed) % SMALL)}));
        tl_dominators dominators;
        CU_ASSERT_FATAL(tl_find_dominators(heap.arena, &heap, &dominators));
        uint32_t alive = reach_without(&heap, SMALL);
        wrong += dominators.reached != alive || tl_count_reachable(heap.arena->diag, &heap) != alive;
        for (uint32_t at = 0; at < SMALL; at++) {
            uint32_t lost = alive - reach_without(&heap, dominators.objects[at]);
            wrong += tl_retained_at(&dominators, at) != TL_MAX(lost, 1) || (at < alive) != (lost > 0);
        }
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

// Each leaf is found at the end of a long list and is also held near its start: quadratic for plain Semi-NCA.
static void a_long_list_with_shared_leaves_is_no_trouble(void) {
    const uint32_t third = 200 * 1000, leaves = 2 * third;
    tl_heap heap = new_heap(3 * third, 2, 1);
    for (uint32_t i = 0; i < 3 * third; i++) heap.edges[2 * (size_t)i] = heap.edges[2 * (size_t)i + 1] = i;
    for (uint32_t i = 0; i + 1 < third; i++) {
        heap.edges[2 * (size_t)i] = i + 1;
        heap.edges[2 * (size_t)i + 1] = leaves + i;
        heap.edges[2 * (size_t)(third + i)] = third + i + 1;
        heap.edges[2 * (size_t)(third + i) + 1] = leaves + i;
    }
    heap.edges[1] = third;
    tl_dominators dominators;
    CU_ASSERT_FATAL(tl_find_dominators(heap.arena, &heap, &dominators));
    CU_ASSERT_EQUAL(dominators.reached, 3 * third - 1);
    CU_ASSERT_EQUAL(dominators.objects[1], 1);
    CU_ASSERT_EQUAL(tl_retained_at(&dominators, 1), third - 1);
}

static void a_tangle_has_few_paths_that_still_cover_every_object(void) {
    const uint32_t objects = 600 * 1000;
    tl_heap heap = new_heap(objects, 3, 101);
    uint64_t seed = 7;
    for (size_t edge = 0; edge < 3 * (size_t)objects; edge++)
        heap.edges[edge] = (uint32_t)(test_random(&seed) % objects);
    tl_path_tree tree;
    CU_ASSERT_FATAL(tl_find_paths(heap.arena, &heap, &tree, NULL));
    int64_t covered = 0;
    for (uint32_t root = tree.first_root; root != TL_NONE; root = tree.paths.items[root].next_sibling)
        covered += tree.paths.items[root].total_count;
    CU_ASSERT_EQUAL(covered, objects);
    CU_ASSERT(tree.paths.count < objects / 2);
}

static void nested_names_are_spelled_in_arguments_and_elements(void) {
    tl_arena *arena = test_arena();
    tl_heap heap = {.arena = arena};
    const tl_reported_type types[] = {
        {.name = "Entry[Paid,Paid[]][,]", .is_array = true, .has_instances = true, .argument_count = 1},
        {.name = "Entry[Paid,Paid[]]", .enclosing = "Map`2", .first_argument = 1, .argument_count = 2},
        {.name = "Paid", .enclosing = "Shop.Stage"},
        {.name = "Paid[]", .is_array = true, .first_argument = 1, .argument_count = 1},
    };
    for (uint32_t i = 0; i < TL_COUNT_OF(types); i++) {
        CU_ASSERT_FATAL(TL_PUSH(arena, &heap.reported, types[i]) &&
                        TL_PUSH(arena, &heap.arguments, (i + 1) % 4));
        TL_LAST(&heap.reported).module = TL_NONE;
    }
    CU_ASSERT_FATAL(tl_name_heap_types(&heap) && heap.types.count == 1);
    CU_ASSERT_STRING_EQUAL(heap.types.items[0].name, "Map`2+Entry[Shop.Stage+Paid,Shop.Stage+Paid[]][,]");
}

static void enclosing_names_that_a_runtime_gave_are_not_repeated(void) {
    static const char *const spellings[] = {"Item", "Shop.Cart+Node+Item", "Shop.Cart.Node.Item"};
    for (size_t i = 0; i < TL_COUNT_OF(spellings); i++) {
        tl_heap heap = {.arena = test_arena()};
        tl_reported_type type = {
            .name = spellings[i], .enclosing = "Shop.Cart+Node", .module = TL_NONE, .has_instances = true};
        CU_ASSERT_FATAL(TL_PUSH(heap.arena, &heap.reported, type) && tl_name_heap_types(&heap));
        CU_ASSERT_STRING_EQUAL(heap.types.items[0].name, "Shop.Cart+Node+Item");
    }
}

static void short_names_and_namespaces(void) {
    static const char *const cases[][3] = {
        {"A.B.Map`2[System.Int32,C.D[,]][]", "Map<Int32, D[,]>[]", "A.B"},
        {"A.List<B.C>", "List<C>", "A"},
        {"<StartupCode$shop>.$Shop+run@3", "$Shop+run@3", "<StartupCode$shop>"},
        {"A.B+<>c", "B+<>c", "A"},
        {"<>f__Anonymous`1[A.B]", "<>f__Anonymous<B>", ""},
    };
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        CU_ASSERT_STRING_EQUAL(tl_short_type_name(test_arena(), cases[i][0]), cases[i][1]);
        CU_ASSERT_EQUAL(tl_namespace_length(cases[i][0]), strlen(cases[i][2]));
    }
}

SUITE(heap) {
    RUN(each_object_retains_what_its_removal_loses);
    RUN(a_long_list_with_shared_leaves_is_no_trouble);
    RUN(a_tangle_has_few_paths_that_still_cover_every_object);
    RUN(nested_names_are_spelled_in_arguments_and_elements);
    RUN(enclosing_names_that_a_runtime_gave_are_not_repeated);
    RUN(short_names_and_namespaces);
}
