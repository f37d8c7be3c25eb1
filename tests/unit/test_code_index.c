#include "analyzer/symbolizer/code_index.h"
#include "unit.h"

enum {
    METHODS = 3000,
    ADDRESSES = 400
};

// Some are far apart, some huge, and some lie at the very ends of the address space.
static tl_code_range random_code(uint64_t *seed) {
    const uint64_t bases[] = {0, UINT64_C(0x7f0000000000), UINT64_C(0x7f0004000000), UINT64_MAX - (1 << 21)};
    uint32_t largest = test_random(seed) % 200 ? 300 : 100000;
    return (tl_code_range){.start =
                               bases[test_random(seed) % TL_COUNT_OF(bases)] + test_random(seed) % (1 << 20),
                           .size = (uint32_t)(1 + test_random(seed) % largest),
                           .change = (tl_code_change)(test_random(seed) % 3),
                           .time = (int64_t)(test_random(seed) % 100),
                           .name = ""};
}

static tl_trace random_trace(uint64_t *seed) {
    tl_trace trace = {.architecture = "x64"};
    for (size_t i = 0; i < METHODS; i++) CU_ASSERT(TL_PUSH(test_arena(), &trace.code, random_code(seed)));
    for (size_t i = 0; i < ADDRESSES; i++) {
        const tl_code_range *code = &trace.code.items[i];
        const uint64_t offsets[] = {0, code->size / 2, code->size};
        CU_ASSERT(TL_PUSH(test_arena(), &trace.stacks.addresses, code->start + offsets[i % 3]));
    }
    return trace;
}

static void the_index_answers_as_a_map_of_all_code(void) {
    for (uint64_t round = 1; round <= 10; round++) {
        uint64_t seed = round;
        tl_trace trace = random_trace(&seed);
        tl_code_map all, some = tl_index_code(test_arena(), &trace)->code;
        CU_ASSERT(tl_code_map_build(test_arena(), "", &trace.code, &trace.modules, &all));
        CU_ASSERT(some.range_count < METHODS / 2);
        for (size_t i = 0; i < 2 * (size_t)ADDRESSES; i++) {
            uint64_t address = trace.stacks.addresses.items[i / 2] - i % 2;
            int64_t time = (int64_t)(test_random(&seed) % 100);
            tl_validity expected, found;
            CU_ASSERT_PTR_EQUAL(tl_code_at(&some, address, time, &found),
                                tl_code_at(&all, address, time, &expected));
            CU_ASSERT(found.from == expected.from && found.until == expected.until);
        }
    }
}

static void a_reused_method_id_names_only_its_own_method(void) {
    tl_runtime_method methods[] = {{.id = 8, .token = 1, .previous = TL_NONE},
                                   {.id = 8, .token = 2, .previous = 0}};
    tl_code_range code[] = {{.method_id = 8, .token = 1, .name = "A.Old"}};
    tl_trace trace = {.code = {code, 1, 1}, .inlining.methods = {methods, 2, 2}};
    tl_method_index index;
    CU_ASSERT_FATAL(tl_map_put(test_arena(), &trace.inlining.method_by_id, 8, 1) &&
                    tl_index_methods(test_arena(), &trace, &index));
    CU_ASSERT_PTR_EQUAL(tl_named_code_of(&index, &methods[0]), code);
    CU_ASSERT_PTR_NULL(tl_named_code_of(&index, &methods[1]));
}

SUITE(code_index) {
    RUN(the_index_answers_as_a_map_of_all_code);
    RUN(a_reused_method_id_names_only_its_own_method);
}
