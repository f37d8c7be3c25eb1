// Runs every suite, or the one named by the argument.
#include "suite_list.h"
#include "tests/unit/unit.h"

#include <CUnit/Basic.h>
#include <string.h>

#define DECLARE(name) SUITE(name);
TL_SUITES(DECLARE)

static tl_diag diag;
static tl_arena arena = {.diag = &diag};

tl_arena *test_arena(void) {
    return &arena;
}

bool test_warned(const char *code) {
    for (size_t i = 0; i < diag.warning_count; i++)
        if (strcmp(diag.warnings[i].code, code) == 0) return true;
    return false;
}

uint64_t test_random(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    uint64_t mixed = (*seed ^ *seed >> 31) * 0x9e3779b97f4a7c15U;
    return mixed ^ mixed >> 32;
}

static void tear_down(void) {
    tl_arena_free(&arena);
    tl_diag_free(&diag);
    diag = (tl_diag){0};
}

int main(int argc, char **argv) {
    if (CU_initialize_registry() != CUE_SUCCESS) return 2;
#define ADD(name)                                                                                            \
    if (argc < 2 || strcmp(argv[1], #name) == 0)                                                             \
        suite_##name(CU_add_suite_with_setup_and_teardown(#name, NULL, NULL, NULL, tear_down));
    TL_SUITES(ADD)
    CU_basic_set_mode(CU_BRM_NORMAL);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? 0 : 1;
}
