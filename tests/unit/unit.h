// A file test_NAME.c ends with SUITE(NAME) { RUN(first_test); RUN(second_test); }.
// Each test is a void function without parameters; the build finds the file by its name.
#pragma once

#include "base/arena.h"

#include <CUnit/CUnit.h>

#define SUITE(name) void suite_##name(CU_pSuite suite)
#define RUN(test) CU_add_test(suite, #test, test)

// An arena that is freed, with its diag, when the running test ends.
tl_arena *test_arena(void);
// Whether the test arena's diag holds a warning with this code.
bool test_warned(const char *code);
// Seeded random numbers for property tests.
uint64_t test_random(uint64_t *seed);
