#include "base/units.h"
#include "recorder/flight/thinning.h"
#include "recorder/flight/thread_leak.h"
#include "recorder/flight/triggers.h"
#include "tests/unit/unit.h"

#define SECONDS(count) ((int64_t)((count) * (double)TL_NS_PER_SECOND))

static void the_gaps_between_kept_snapshots_grow_with_their_age(void) {
    int64_t times[TL_MOST_KEPT_SNAPSHOTS + 1];
    size_t count = 0;
    for (int64_t now = 1; now <= 10000; now++) {
        times[count++] = now;
        if (count <= TL_MOST_KEPT_SNAPSHOTS) continue;
        size_t dropped = tl_least_missed_snapshot(times, count--);
        memmove(times + dropped, times + dropped + 1, (count - dropped) * sizeof *times);
    }
    CU_ASSERT(times[0] == 1 && times[count - 1] == 10000);
    CU_ASSERT(times[count - 1] - times[count - 2] <= 10);
    for (size_t i = 3; i < count; i++) CU_ASSERT(times[i] - times[i - 1] < times[i - 2] - times[i - 3]);
}

static size_t take_firings(tl_triggers *triggers) {
    size_t count = triggers->firings.count;
    triggers->firings.count = 0;
    return count;
}

static void a_level_fires_again_only_after_it_has_fallen(void) {
    tl_trigger_rule rule = {TL_TRIGGER_MEMORY, .share = 0.5};
    tl_triggers triggers = {test_arena(), .rules = &(tl_trigger_rules){&rule, 1, 1}};
    const int64_t steps[][2] = {{400, 0}, {501, 1}, {900, 0}, {490, 0}, {510, 0}, {300, 0}, {600, 1}};
    for (size_t i = 0; i < TL_COUNT_OF(steps); i++) {
        tl_check_levels(&triggers, &(tl_process_sample){SECONDS(1), steps[i][0], .memory_limit = 1000});
        CU_ASSERT_EQUAL(take_firings(&triggers), (size_t)steps[i][1]);
    }
}

static void cpu_use_is_averaged_and_a_snapshot_is_left_out(void) {
    tl_trigger_rule rule = {TL_TRIGGER_CPU, .share = 0.8, .window = SECONDS(2)};
    tl_triggers triggers = {test_arena(), .rules = &(tl_trigger_rules){&rule, 1, 1}};
    const double used[] = {0, 0, 0, 1.5, 1.5, 9.5, 9.5, 10.5, 11.5};
    for (size_t i = 0; i < TL_COUNT_OF(used); i++) {
        if (i == 5) tl_excuse_disturbance(&triggers, (tl_disturbance){SECONDS(5.1), SECONDS(5.9), true});
        tl_check_levels(&triggers, &(tl_process_sample){SECONDS((double)i + 1), .user_ns = SECONDS(used[i])});
        CU_ASSERT_EQUAL(take_firings(&triggers), i == 8);
    }
}

static void sight(tl_triggers *triggers, double seconds, tl_sighting_kind kind, uint64_t key) {
    (void)TL_PUSH(test_arena(), &triggers->sightings, (tl_sighting){SECONDS(seconds), kind, key});
}

static void a_request_fires_once_even_if_it_never_ends(void) {
    tl_trigger_rule rule = {TL_TRIGGER_REQUEST, .limit = SECONDS(1)};
    tl_triggers triggers = {test_arena(), .rules = &(tl_trigger_rules){&rule, 1, 1}};
    sight(&triggers, 10.5, TL_SEEN_REQUEST_END, 7); // Its thread's events come first.
    tl_check_sightings(&triggers, SECONDS(10));
    sight(&triggers, 10.1, TL_SEEN_REQUEST_START, 7);
    sight(&triggers, 12, TL_SEEN_REQUEST_START, 8);
    const double steps[][2] = {{12.9, 0}, {13.1, 1}, {14, 0}, {99, 0}};
    for (size_t i = 0; i < TL_COUNT_OF(steps); i++) {
        tl_check_sightings(&triggers, SECONDS(steps[i][0]));
        CU_ASSERT_EQUAL(take_firings(&triggers), (size_t)steps[i][1]);
    }
    CU_ASSERT_EQUAL(triggers.requests.count, 1);
}

static void a_request_that_spans_a_snapshot_fires_without_that_time(void) {
    tl_trigger_rule rule = {TL_TRIGGER_REQUEST, .limit = SECONDS(2)};
    tl_triggers triggers = {test_arena(), .rules = &(tl_trigger_rules){&rule, 1, 1}};
    sight(&triggers, 10, TL_SEEN_REQUEST_START, 7);
    tl_excuse_disturbance(&triggers, (tl_disturbance){SECONDS(11), SECONDS(14), true});
    tl_check_sightings(&triggers, SECONDS(14.5));
    CU_ASSERT_EQUAL(take_firings(&triggers), 0);
    tl_check_sightings(&triggers, SECONDS(15.5));
    CU_ASSERT_EQUAL(take_firings(&triggers), 1);
}

static void a_pause_is_paired_in_time_order_and_a_snapshots_is_excused(void) {
    tl_trigger_rule rule = {TL_TRIGGER_GC_PAUSE, .limit = SECONDS(0.25)};
    tl_triggers triggers = {test_arena(), .rules = &(tl_trigger_rules){&rule, 1, 1}};
    tl_excuse_disturbance(&triggers, (tl_disturbance){SECONDS(1), SECONDS(3), true});
    const double pauses[][2] = {{1.5, 2.5}, {4, 4.125}, {5, 5.5}};
    for (size_t i = 0; i < TL_COUNT_OF(pauses); i++) sight(&triggers, pauses[i][1], TL_SEEN_PAUSE_END, 0);
    for (size_t i = 0; i < TL_COUNT_OF(pauses); i++) sight(&triggers, pauses[i][0], TL_SEEN_PAUSE_START, 0);
    tl_check_sightings(&triggers, SECONDS(5.25));
    CU_ASSERT_EQUAL(take_firings(&triggers), 0);
    tl_check_sightings(&triggers, SECONDS(6));
    CU_ASSERT(triggers.firings.count == 1 && triggers.firings.items[0].value == SECONDS(0.5));
}

static void a_pause_between_two_snapshots_or_during_a_rundown_fires(void) {
    tl_trigger_rule rule = {TL_TRIGGER_GC_PAUSE, .limit = SECONDS(0.125)};
    tl_triggers triggers = {test_arena(), .rules = &(tl_trigger_rules){&rule, 1, 1}};
    tl_excuse_disturbance(&triggers, (tl_disturbance){SECONDS(1), SECONDS(1.5), true});
    tl_excuse_disturbance(&triggers, (tl_disturbance){SECONDS(2), SECONDS(2.5), true});
    tl_excuse_disturbance(&triggers, (tl_disturbance){SECONDS(3), SECONDS(3.5), false});
    const double starts[] = {1.125, 1.625, 2.125, 3.125};
    const size_t firings[] = {0, 1, 0, 1};
    for (size_t i = 0; i < TL_COUNT_OF(starts); i++) {
        sight(&triggers, starts[i], TL_SEEN_PAUSE_START, 0);
        sight(&triggers, starts[i] + 0.25, TL_SEEN_PAUSE_END, 0);
        tl_check_sightings(&triggers, SECONDS(4));
        CU_ASSERT_EQUAL(take_firings(&triggers), firings[i]);
    }
}

// After how many seconds a program leaks too much that starts so many threads at each step; 0 for not within
// a week.
static int64_t seconds_until_too_much(tl_leaking_kind kind, int64_t threads, int64_t every) {
    tl_thread_leak leak = {0};
    for (int64_t second = every; second < INT64_C(7) * 24 * 3600; second += every)
        if (tl_leaks_too_much(&leak, kind, threads, 0, SECONDS(second))) return second;
    return 0;
}

static void only_threads_that_keep_ending_leak_too_much(void) {
    CU_ASSERT_EQUAL(seconds_until_too_much(TL_WAIT_EVENTS, 10, 60), 0);
    CU_ASSERT_EQUAL(seconds_until_too_much(TL_WAIT_EVENTS, 100, 1), 21);
    CU_ASSERT_EQUAL(seconds_until_too_much(TL_EXCEPTION_EVENTS, 100, 1), 1003);
    CU_ASSERT_FALSE(tl_leaks_too_much(&(tl_thread_leak){0}, TL_WAIT_EVENTS, 5000, 5000, SECONDS(1)));
}

SUITE(flight) {
    RUN(the_gaps_between_kept_snapshots_grow_with_their_age);
    RUN(a_level_fires_again_only_after_it_has_fallen);
    RUN(cpu_use_is_averaged_and_a_snapshot_is_left_out);
    RUN(a_request_fires_once_even_if_it_never_ends);
    RUN(a_request_that_spans_a_snapshot_fires_without_that_time);
    RUN(a_pause_is_paired_in_time_order_and_a_snapshots_is_excused);
    RUN(a_pause_between_two_snapshots_or_during_a_rundown_fires);
    RUN(only_threads_that_keep_ending_leak_too_much);
}
