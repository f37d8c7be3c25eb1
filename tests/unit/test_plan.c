#include "library/plan.h"
#include "unit.h"

static tl_reading_plan plan_for_start(const char *start) {
    tl_input input = {TL_INPUT_NETTRACE,
                      .stream = tl_stream_of_memory(test_arena(), "t.nettrace", start, strlen(start))};
    return tl_plan_reading(&(tl_open_options){.needs = TL_NEED_TRACES | TL_NEED_SNAPSHOTS},
                           &(tl_capture_clues){.base_name = "t.nettrace", .input = &input});
}

// Looking for walks would keep the reading on one thread.
static void a_capture_that_begins_with_stacks_is_not_searched_for_walks(void) {
    CU_ASSERT_FALSE(plan_for_start("Nettrace Trace StackBlock").walks);
    CU_ASSERT_TRUE(plan_for_start("Nettrace Trace MetadataBlock StackBlock").walks);
}

SUITE(plan) {
    RUN(a_capture_that_begins_with_stacks_is_not_searched_for_walks);
}
