#include "analyzer/anchors/allocations.h"
#include "tests/unit/unit.h"

#define ARRAY(fixed)                                                                                         \
    { fixed, TL_COUNT_OF(fixed), TL_COUNT_OF(fixed) }

static void a_partial_class_is_at_home_in_the_file_of_its_name(void) {
    tl_document documents[] = {{"obj/Cart.g.cs", .language = TL_LANGUAGE_CSHARP},
                               {"Cart.Pricing.cs", .language = TL_LANGUAGE_CSHARP},
                               {"Cart.cs", .language = TL_LANGUAGE_CSHARP}};
    tl_sequence_point points[] = {{.document = 0, .line = 1},
                                  {.document = 1, .line = 2},
                                  {.document = 2, .line = 30},
                                  {.document = 2, .line = 9}};
    uint32_t ends[] = {1, 2, 3, 4};
    const char *methods[] = {"A", "B", "C", ".ctor"};
    tl_type_definition types[] = {{"Cart", "", TL_NONE, .method_count = 4}};
    tl_symbols symbols = {.documents = ARRAY(documents), .points = ARRAY(points), .method_ends = ARRAY(ends)};
    tl_assembly assembly = {.types = ARRAY(types), .method_names = ARRAY(methods)};
    tl_source_line line;
    CU_ASSERT_EQUAL(tl_anchor_of(&(tl_own_module){"shop", &symbols, &assembly}, 0, &line), TL_ANCHOR_ABOVE);
    CU_ASSERT(strcmp(line.file, "Cart.cs") == 0 && line.line == 9);
}

// The name that one allocation gets when no line is known to build its type, as after inlining.
static const char *name_of_allocation(const char *reported, const char *allocating_module) {
    tl_type_definition types[] = {{"Cart", "Shop", .enclosing = TL_NONE},
                                  {"Node", "", .enclosing = 0},
                                  {"Item", "", .enclosing = 0},
                                  {"Item", "", .enclosing = 1}};
    tl_own_module modules[] = {{"shop", &(tl_symbols){0}, &(tl_assembly){.types = ARRAY(types)}}};
    tl_profile profile = tl_profile_new(test_arena(), TL_METRIC_ALLOC);
    uint32_t function =
        tl_profile_add_function(&profile, (tl_function){.name = "Run", .module = allocating_module});
    uint32_t frame = tl_profile_add_frame(&profile, (tl_frame){.function = function});
    tl_single_sample sample = {.stack = tl_profile_add_stack(&profile, &frame, 1),
                               .label = tl_intern_string(test_arena(), &profile.labels, reported)};
    CU_ASSERT_FATAL(tl_profile_add_sample(&profile, sample) &&
                    tl_name_allocated_types(&profile, &(tl_own_program){.modules = ARRAY(modules)}));
    return tl_interned_string(&profile.labels, tl_sample_label(&profile, profile.all_samples.items));
}

static void a_simple_name_is_completed_only_when_it_is_certain(void) {
    CU_ASSERT_STRING_EQUAL(name_of_allocation("Node", "shop"), "Shop.Cart+Node");
    CU_ASSERT_STRING_EQUAL(name_of_allocation("Node", "System.Collections"), "Node");
    CU_ASSERT_STRING_EQUAL(name_of_allocation("Node[System.Int32]", "shop"), "Node[System.Int32]");
    CU_ASSERT_STRING_EQUAL(name_of_allocation("Node[]", "shop"), "Shop.Cart+Node[]");
    CU_ASSERT_STRING_EQUAL(name_of_allocation("Node[System.Int32][]", "shop"), "Node[System.Int32][]");
    CU_ASSERT_STRING_EQUAL(name_of_allocation("Item", "shop"), "Item");
}

SUITE(anchors) {
    RUN(a_partial_class_is_at_home_in_the_file_of_its_name);
    RUN(a_simple_name_is_completed_only_when_it_is_certain);
}
