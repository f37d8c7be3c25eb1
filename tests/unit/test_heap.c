#include "analyzer/heap/dominator_walk.h"
#include "analyzer/heap/paths.h"
#include "analyzer/heap/retained_groups.h"
#include "analyzer/heap/retained_objects.h"
#include "analyzer/heap/types.h"
#include "tests/unit/unit.h"

#include <string.h>

// Objects of 1 byte and `types` types, each with `degree` references for the caller to fill in. A root holds
// the first.
static tl_heap new_heap(uint32_t objects, uint32_t degree, uint32_t types) {
    tl_arena *arena = test_arena();
    tl_heap heap = {.arena = arena,
                    .object_count = objects,
                    .headers = TL_NEW(arena, uint32_t, objects),
                    .edge_starts = TL_NEW(arena, uint32_t, objects + 1),
                    .edges = TL_NEW(arena, uint32_t, (size_t)objects * degree)};
    for (uint32_t i = 0; i < objects; i++) {
        heap.headers[i] = tl_small_header(i % types, 1);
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
    SMALL = 60,
    TYPES = 7
};

// The objects that stay reachable, as a bit for each, when those in `removed` are gone.
static uint64_t reach_without(const tl_heap *heap, uint64_t removed) {
    uint64_t seen = removed;
    uint32_t stack[5 * SMALL], depth = 0;
    TL_EACH(const tl_heap_root, root, &heap->roots) stack[depth++] = root->object;
    while (depth) {
        uint32_t object = stack[--depth];
        if (tl_has_bit(&seen, object)) continue;
        tl_set_bit(&seen, object);
        for (uint32_t edge = heap->edge_starts[object]; edge < heap->edge_starts[object + 1]; edge++)
            stack[depth++] = heap->edges[edge];
    }
    return seen & ~removed;
}

// A tree, whose objects are private, with from none to many further references across it.
static tl_heap random_heap(uint64_t turn, uint64_t *seed) {
    uint32_t holders[4 * SMALL], targets[4 * SMALL], count = 0, spread = 1 + (uint32_t)(turn % 19);
    for (uint32_t object = 1; object < SMALL; object++) {
        if (turn % 5 == 0 && test_random(seed) % 20 == 0) continue;
        holders[count] = object - 1 - (uint32_t)(test_random(seed) % TL_MIN(spread, object));
        targets[count++] = object;
    }
    for (uint64_t extra = test_random(seed) % (turn % 2 ? 3 * SMALL : SMALL / 3); extra; extra--) {
        uint32_t place = (uint32_t)(test_random(seed) % count);
        holders[count] = holders[place];
        targets[count++] = targets[place];
        holders[place] = (uint32_t)(test_random(seed) % SMALL);
        targets[place] =
            (uint32_t)((holders[place] + SMALL - spread + test_random(seed) % (3 * (uint64_t)spread)) %
                       SMALL);
    }
    tl_heap heap = new_heap(SMALL, 4, TYPES);
    for (uint32_t object = 0, edge = 0; object < SMALL; heap.edge_starts[++object] = edge)
        for (uint32_t i = 0; i < count; i++)
            if (holders[i] == object) heap.edges[edge++] = targets[i];
    for (uint64_t extra = turn % 7 / 3; extra; extra--)
        CU_ASSERT(TL_PUSH(heap.arena, &heap.roots,
                          (tl_heap_root){.object = (uint32_t)(test_random(seed) % SMALL)}));
    return heap;
}

static void each_object_retains_what_its_removal_loses(void) {
    size_t wrong = 0;
    for (uint64_t turn = 0, seed = 1; turn < 3000; turn++) {
        tl_heap heap = random_heap(turn, &seed);
        tl_dominators dominators;
        double first_type = 0;
        CU_ASSERT_FATAL(tl_find_dominators(heap.arena, &heap, &dominators));
        const double *by_object =
            tl_retained_by_object(heap.arena, &dominators, (bool[TYPES]){true}, &first_type);
        const double *by_type = tl_retained_by_group(heap.arena, &dominators, NULL, TYPES);
        uint64_t alive = reach_without(&heap, 0), lost_by_type[TYPES] = {0};
        wrong += tl_count_reachable(heap.arena->diag, &heap) != tl_count_bits(alive);
        for (uint32_t object = 0; object < SMALL; object++) {
            uint64_t bit = UINT64_C(1) << object, lost = bit | (alive & ~reach_without(&heap, bit));
            wrong += by_object[object] != tl_count_bits(lost);
            lost_by_type[object % TYPES] |= lost;
        }
        for (size_t type = 0; type < TYPES; type++)
            wrong += by_type[type] != tl_count_bits(lost_by_type[type]);
        wrong += first_type != by_type[0];
    }
    CU_ASSERT_EQUAL(wrong, 0);
}

// Arrays of thousands, within each other: the first type is at every level, and the others are at one each.
static void threads_share_large_arrays_and_count_nothing_twice(void) {
    const uint32_t width = 3000, arrays = 30, objects = 1 + width + arrays * width;
    tl_heap heap = new_heap(objects, 1, 4);
    for (uint32_t object = 0; object < objects; object++) {
        heap.edges[object] = object + 1;
        heap.edge_starts[object + 1] = (TL_MIN(object, arrays) + 1) * width;
        uint32_t level = !object ? 1 : object <= width ? 2 : 3;
        heap.headers[object] = tl_small_header(object % 2 ? 0 : level, 1);
    }
    for (heap.arena->diag->threads = 1; heap.arena->diag->threads <= 4; heap.arena->diag->threads++) {
        tl_dominators dominators;
        CU_ASSERT_FATAL(tl_find_dominators(heap.arena, &heap, &dominators));
        const double *retained = tl_retained_by_group(heap.arena, &dominators, NULL, 4);
        uint32_t half = width / 2, below_half = arrays / 2 * width;
        uint32_t odd_below_even = below_half / 2;
        CU_ASSERT_EQUAL(retained[0], half + below_half + odd_below_even);
        CU_ASSERT_EQUAL(retained[1], objects);
        CU_ASSERT_EQUAL(retained[2], half + below_half);
        CU_ASSERT_EQUAL(retained[3], below_half);
        double together = 0;
        const double *by_object = tl_retained_by_object(heap.arena, &dominators, (bool[4]){true}, &together);
        size_t wrong = by_object[0] != objects;
        for (uint32_t object = 1; object < objects; object++)
            wrong += by_object[object] != (object <= arrays ? width + 1 : 1);
        CU_ASSERT_EQUAL(wrong, 0);
        CU_ASSERT_EQUAL(together, half + below_half + odd_below_even);
    }
    heap.arena->diag->threads = 0;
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
    double together = 0;
    const double *retained = tl_retained_by_object(heap.arena, &dominators, (bool[]){true}, &together);
    CU_ASSERT_EQUAL(retained[0], 3 * third - 1);
    CU_ASSERT_EQUAL(retained[1], third - 1);
    CU_ASSERT_EQUAL(together, 3 * third);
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
    RUN(threads_share_large_arrays_and_count_nothing_twice);
    RUN(a_long_list_with_shared_leaves_is_no_trouble);
    RUN(a_tangle_has_few_paths_that_still_cover_every_object);
    RUN(nested_names_are_spelled_in_arguments_and_elements);
    RUN(enclosing_names_that_a_runtime_gave_are_not_repeated);
    RUN(short_names_and_namespaces);
}
