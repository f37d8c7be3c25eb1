#include "base/array.h"
#include "base/parallel.h"
#include "tests/unit/unit.h"

#include <string.h>

enum {
    PARTS = 200
};

static bool name_part(void *context, size_t part, tl_arena *arena) {
    const char **names = context;
    return (names[part] = tl_format(arena, "part %zu", part)) != NULL;
}

static void every_part_runs_and_its_memory_lives_on(void) {
    for (unsigned threads = 1; threads <= 5; threads++) {
        test_arena()->diag->threads = threads;
        const char *names[PARTS] = {0};
        CU_ASSERT_FATAL(tl_run_parts(test_arena(), PARTS, name_part, (void *)names));
        for (size_t i = 0; i < PARTS; i++)
            CU_ASSERT_STRING_EQUAL(names[i], tl_format(test_arena(), "part %zu", i));
    }
    CU_ASSERT(tl_run_parts(test_arena(), 0, name_part, NULL));
}

static bool fail_from_the_seventh(void *context, size_t part, tl_arena *arena) {
    (void)context;
    return part < 7 || tl_fail(arena->diag, TL_ERROR_NO_DATA, "part %zu", part);
}

static void the_first_failing_part_gives_the_error(void) {
    for (unsigned threads = 1; threads <= 5; threads++) {
        tl_diag diag = {.threads = threads};
        tl_arena arena = tl_arena_new(&diag);
        CU_ASSERT_FALSE(tl_run_parts(&arena, PARTS, fail_from_the_seventh, NULL));
        CU_ASSERT_EQUAL(diag.error, TL_ERROR_NO_DATA);
        CU_ASSERT_STRING_EQUAL(diag.message, "part 7");
        tl_arena_free(&arena);
    }
}

static void parts_cover_the_items_and_are_never_small(void) {
    const tl_diag diag = {.threads = 4};
    CU_ASSERT_EQUAL(tl_part_count(&diag, 0, 100), 1);
    CU_ASSERT_EQUAL(tl_part_count(&diag, 299, 100), 2);
    CU_ASSERT_EQUAL(tl_part_count(&diag, 10000, 100), 4);
    CU_ASSERT_EQUAL(tl_part_start(10, 3, 0), 0);
    CU_ASSERT_EQUAL(tl_part_start(10, 3, 3), 10);
}

SUITE(parallel) {
    RUN(every_part_runs_and_its_memory_lives_on);
    RUN(the_first_failing_part_gives_the_error);
    RUN(parts_cover_the_items_and_are_never_small);
}
