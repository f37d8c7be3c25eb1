#include "analyzer/compare/profiles.h"
#include "readers/pprof/pprof.h"
#include "readers/pprof/wire.h"
#include "tests/unit/unit.h"
#include "writers/profile/formats.h"

#include <math.h>

enum {
    MOST_FUNCTIONS = 64,
    MEMORY_BOUND = 1,
    TICK = 1000000
};

static const tl_criteria DEFAULTS = {.threshold = 0.05, .min_cost = 0.01};

static double uniform(uint64_t *seed) {
    return ((double)(test_random(seed) % 1000000) + 0.5) / 1000000;
}

static double normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static void begin_run(tl_profile *profile) {
    tl_part part = {"run",
                    "",
                    "",
                    "",
                    .duration = 1000LL * TICK,
                    .complete = true,
                    .first_moment = (uint32_t)profile->times.count};
    CU_ASSERT(TL_PUSH(profile->arena, &profile->parts, part));
    CU_ASSERT(TL_PUSH(profile->arena, &profile->threads, (tl_thread){.name = "main"}));
}

static void add_samples(tl_profile *profile, size_t function, int64_t count, int64_t gap) {
    uint32_t frame = tl_profile_add_named_frame(profile, tl_format(profile->arena, "f%zu", function));
    tl_single_sample sample = {.stack = tl_profile_add_stack(profile, &frame, 1),
                               .label = TL_NONE,
                               .weight = count * gap,
                               .count = count};
    if (count > 0) tl_profile_add_sample(profile, sample);
}

// Five runs, each on a machine of its own speed, with the noise of counting. `means` ends with a negative.
// Those after a mean of MEMORY_BOUND also vary together, and much more.
static tl_profile simulate(tl_arena *arena, const double *means, double speed_noise, uint64_t *seed) {
    tl_profile profile = tl_profile_new(arena, TL_METRIC_CPU);
    for (int run = 0; run < 5; run++) {
        double speed = exp(speed_noise * normal(seed));
        begin_run(&profile);
        for (size_t i = 0; means[i] >= 0; i++) {
            if (means[i] == MEMORY_BOUND) speed *= exp(0.3 * normal(seed));
            add_samples(&profile, i, llround(means[i] * speed + sqrt(means[i] * speed) * normal(seed)), TICK);
        }
    }
    return profile;
}

// How many of 100 comparisons give the verdict, with `first` leading and `changed` rows changed if it is set.
static int count_verdicts(const double *base, const double *new, double speed_noise, tl_verdict verdict,
                          const char *first, size_t changed) {
    uint64_t seed = 7;
    int count = 0;
    for (int i = 0; i < 100; i++) {
        tl_arena arena = tl_arena_new(test_arena()->diag);
        tl_profile sides[TL_SIDES];
        sides[TL_BASE] = simulate(&arena, base, speed_noise, &seed);
        sides[TL_NEW_SIDE] = simulate(&arena, new, speed_noise, &seed);
        tl_comparison result;
        CU_ASSERT_FATAL(tl_compare_profiles(&arena, sides, TL_COMPARE_FUNCTIONS, &DEFAULTS, &result));
        size_t rows = 0;
        TL_EACH(const tl_comparison_row, row, &result.rows) rows += tl_is_change(row->own.verdict);
        count += result.verdict == verdict &&
                 (!first || (strcmp(result.rows.items[0].name, first) == 0 && rows == changed));
        tl_arena_free(&arena);
    }
    return count;
}

#define MEANS(...) ((const double[]){__VA_ARGS__, -1})

static void critical_values_match_the_tables(void) {
    static const double cases[][3] = {{0.05, 1, 12.706},      {0.05, 2, 4.303},        {0.05, 5, 2.571},
                                      {0.01, 8, 3.355},       {0.001, 9, 4.781},       {0.1, 30, 1.697},
                                      {0.05, INFINITY, 1.96}, {0.001, INFINITY, 3.291}};
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++)
        CU_ASSERT_DOUBLE_EQUAL(tl_t_critical(cases[i][0], cases[i][1]), cases[i][2], 0.001);
}

static void intervals_cover_the_true_ratio(void) {
    uint64_t seed = 3;
    int covered = 0;
    for (int trial = 0; trial < 2000; trial++) {
        double amounts[TL_SIDES][5], ones[] = {1, 1, 1, 1, 1};
        tl_series series[TL_SIDES];
        for (int side = 0; side < TL_SIDES; side++) {
            for (int i = 0; i < 5; i++) amounts[side][i] = (side ? 130 : 100) * (1 + 0.1 * normal(&seed));
            series[side] = (tl_series){amounts[side], ones, 5, false, INFINITY, INFINITY};
        }
        tl_contrast contrast = tl_contrast_of(series, 0);
        tl_interval interval = tl_contrast_interval(&contrast, 0.05);
        covered += interval.low < 0.3 && 0.3 < interval.high;
    }
    CU_ASSERT(covered > 1860 && covered < 1940);
}

static void many_functions_raise_few_false_alarms(void) {
    double means[MOST_FUNCTIONS + 1] = {[MOST_FUNCTIONS] = -1};
    for (size_t i = 0; i < MOST_FUNCTIONS; i++) means[i] = 500.0 / (double)(i + 1);
    CU_ASSERT(count_verdicts(means, means, 0.2, TL_REGRESSED, NULL, 0) +
                  count_verdicts(means, means, 0.2, TL_IMPROVED, NULL, 0) <=
              5);
}

static void only_the_slowed_function_is_blamed(void) {
    const double *base = MEANS(1200, 600, 200);
    CU_ASSERT(count_verdicts(base, MEANS(1200, 720, 200), 0.05, TL_REGRESSED, "f1", 1) >= 90);
    CU_ASSERT(count_verdicts(MEANS(1200, 720, 200), base, 0.05, TL_IMPROVED, "f1", 1) >= 90);
    // Where runs differ wildly in speed, the smallest function alone tells which of the other two moved.
    CU_ASSERT(count_verdicts(base, MEANS(1200, 720, 200), 0.2, TL_REGRESSED, "f1", 1) >= 85);
    CU_ASSERT(count_verdicts(base, MEANS(1200, 720, 200), 0.2, TL_IMPROVED, NULL, 0) <= 5);
    // It holds most of the time; and the same with a fixed duration, where the others' amounts fall.
    CU_ASSERT(count_verdicts(base, MEANS(1680, 600, 200), 0.05, TL_REGRESSED, "f0", 1) >= 90);
    CU_ASSERT(count_verdicts(base, MEANS(1355, 484, 161), 0, TL_REGRESSED, "f0", 1) >= 90);
    // On a machine that is also half as fast.
    CU_ASSERT(count_verdicts(base, MEANS(2400, 1500, 400), 0.05, TL_REGRESSED, "f1", 1) >= 90);
    CU_ASSERT(count_verdicts(base, MEANS(1200, 600, 200, 300), 0.1, TL_REGRESSED, "f3", 1) >= 90);
}

static void erratic_functions_hide_no_regression(void) {
    const double *base = MEANS(600, 300, 200, MEMORY_BOUND, 500, 100, 70, 60, 50, 40);
    const double *slow = MEANS(780, 300, 200, MEMORY_BOUND, 500, 100, 70, 60, 50, 40);
    CU_ASSERT(count_verdicts(base, slow, 0.02, TL_REGRESSED, NULL, 0) >= 90);
    CU_ASSERT(count_verdicts(base, slow, 0.02, TL_IMPROVED, NULL, 0) <= 1);
    CU_ASSERT(count_verdicts(base, base, 0.02, TL_REGRESSED, NULL, 0) <= 5);
}

static void programs_of_one_or_two_functions(void) {
    CU_ASSERT(count_verdicts(MEANS(1400, 600), MEANS(1400, 780), 0.05, TL_REGRESSED, "f1", 1) >= 90);
    CU_ASSERT(count_verdicts(MEANS(1400, 600), MEANS(1820, 600), 0.05, TL_REGRESSED, "f0", 1) >= 90);
    CU_ASSERT(count_verdicts(MEANS(1900, 100), MEANS(2850, 100), 0.05, TL_REGRESSED, "f0", 1) >= 90);
    CU_ASSERT(test_warned("LONE_YARDSTICK"));
    CU_ASSERT(count_verdicts(MEANS(500), MEANS(900), 0.05, TL_REGRESSED, "f0", 1) >= 90);
    CU_ASSERT(test_warned("NO_YARDSTICK"));
}

static void a_slower_machine_is_no_regression(void) {
    const double *base = MEANS(1200, 600, 200), *slower = MEANS(1800, 900, 300);
    CU_ASSERT(count_verdicts(base, slower, 0.02, TL_INCONCLUSIVE, NULL, 0) >= 93);
}

static void work_that_only_moved_is_no_regression(void) {
    CU_ASSERT(count_verdicts(MEANS(900, 500, 600, 0), MEANS(900, 500, 0, 600), 0.05, TL_INCONCLUSIVE, "f3",
                             2) >= 90);
}

static void many_small_functions_count_together(void) {
    double base[MOST_FUNCTIONS + 1] = {2000, 2000, 2000, [MOST_FUNCTIONS] = -1}, new[MOST_FUNCTIONS + 1];
    memcpy(new, base, sizeof new);
    for (size_t i = 3; i < MOST_FUNCTIONS; i++) new[i] = 2 * (base[i] = 10);
    CU_ASSERT(count_verdicts(base, new, 0.1, TL_REGRESSED, "[small functions together]", 1) >= 90);
    // Twenty callees of one caller are no majority, even in a recording of fixed length.
    base[23] = new[23] = -1;
    for (size_t i = 0; i < 23; i++) new[i] = (base[i] = i < 3 ? 2000 : 130) * (i < 3 ? 1 : 2) * 86 / 112;
    CU_ASSERT(count_verdicts(base, new, 0, TL_REGRESSED, NULL, 0) >= 90);
}

static void longer_gaps_are_a_regression_too(void) {
    tl_profile sides[TL_SIDES];
    for (int side = 0; side < TL_SIDES; side++) {
        sides[side] = tl_profile_new(test_arena(), TL_METRIC_CPU);
        for (int run = 0; run < 5; run++) {
            begin_run(&sides[side]);
            for (size_t i = 0; i < 3; i++)
                add_samples(&sides[side], i, 500 + run, side && !i ? 2 * TICK : TICK);
        }
    }
    tl_comparison result;
    CU_ASSERT_FATAL(tl_compare_profiles(test_arena(), sides, TL_COMPARE_FUNCTIONS, &DEFAULTS, &result));
    CU_ASSERT(result.verdict == TL_REGRESSED && result.rows.items[1].own.verdict != TL_IMPROVED);
    CU_ASSERT_DOUBLE_EQUAL(result.rows.items[0].own.change, 1, 0.001);
}

// One run that stays in each function for about `stay` samples.
static tl_profile wander(tl_arena *arena, double stay, uint64_t *seed) {
    tl_profile profile = tl_profile_new(arena, TL_METRIC_CPU);
    begin_run(&profile);
    for (size_t i = 0, function = 0; i < 200; i++) {
        if (uniform(seed) < 10 / stay) function = test_random(seed) % 3;
        add_samples(&profile, function, 10, TICK);
    }
    return profile;
}

static void correlated_samples_raise_few_false_alarms(void) {
    uint64_t seed = 11;
    int alarms = 0;
    for (int i = 0; i < 200; i++) {
        tl_arena arena = tl_arena_new(test_arena()->diag);
        tl_profile sides[TL_SIDES];
        for (int side = 0; side < TL_SIDES; side++) sides[side] = wander(&arena, i % 2 ? 30 : 100, &seed);
        tl_comparison result;
        CU_ASSERT_FATAL(tl_compare_profiles(&arena, sides, TL_COMPARE_FUNCTIONS, &DEFAULTS, &result));
        alarms += tl_is_change(result.verdict);
        tl_arena_free(&arena);
    }
    CU_ASSERT(alarms <= 14);
}

static void families_lose_only_the_compilers_numbers(void) {
    static const char *const cases[][2] = {
        {"Shop+lines@24-1.Invoke", "Shop+lines@.Invoke"},
        {"Shop+Pipe #1 stage #2 at line 11@11.Invoke", "Shop+Pipe # stage # at line @.Invoke"},
        {"Shop+<>c__DisplayClass3_0.<Run2>b__1", "Shop+<>c__DisplayClass.<Run2>b__"},
        {"Box`1[Shop+<RunAsync>d__7].MoveNext", "Box`1[Shop+<RunAsync>d__].MoveNext"},
        {"Shop.<Run>g__Local|4_0", "Shop.<Run>g__Local|"},
        {"Sha256.Round_16", "Sha256.Round_16"},
    };
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++) {
        tl_text text = {0};
        CU_ASSERT(tl_add_family_name(test_arena(), &text, cases[i][0]));
        CU_ASSERT_STRING_EQUAL(tl_text_string(&text), cases[i][1]);
    }
}

#define NAMED(...)                                                                                           \
    { (const tl_named[]){__VA_ARGS__}, sizeof((const tl_named[]){__VA_ARGS__}) / sizeof(tl_named) }
#define F(text, size)                                                                                        \
    { text, "App", "()", size, NULL, 0 }

// `expected` has a digit or "-" for each base item.
static void check_partners(const tl_named_list lists[TL_SIDES], const char *expected) {
    const uint32_t *partners = tl_match_names(test_arena(), lists);
    char found[8] = "";
    for (size_t i = 0; i < lists[TL_BASE].count; i++)
        found[i] = partners[i] == TL_NONE ? '-' : (char)('0' + partners[i]);
    CU_ASSERT_STRING_EQUAL(found, expected);
}

static void closures_are_matched_by_order_size_and_surroundings(void) {
    // One is inserted above, and takes the first one's name.
    check_partners((tl_named_list[]){NAMED(F("<R>b__0", 0.6), F("<R>b__1", 0.2)),
                                     NAMED(F("<R>b__0", 0.1), F("<R>b__1", 0.55), F("<R>b__2", 0.2))},
                   "12");
    // Without an edit, sizes that trade places are a change and not a move.
    check_partners(
        (tl_named_list[]){NAMED(F("f@1", 0.6), F("f@9", 0.1)), NAMED(F("f@1", 0.1), F("f@9", 0.6))}, "01");
    check_partners((tl_named_list[]){NAMED(F("f@8", 0.3), F("f@9", 0.3)),
                                     NAMED(F("f@11", 0.3), F("f@10", 0.3), F("g@8", 0.3))},
                   "10");
    static const tl_traits left = {.above = {1}}, right = {.above = {0, 1}}, other = {.above = {0, 0, 1}};
    tl_named_list moved[] = {NAMED({"f@1", "", "", 0.3, &left, 0}, {"f@2", "", "", 0.3, &right, 0},
                                   {"f@3", "", "", 0.3, &other, 0}),
                             NAMED({"f@5", "", "", 0.3, &right, 0}, {"f@6", "", "", 0.3, &left, 0})};
    check_partners(moved, "10-");
}

static void renamed_modules_and_new_parameters_match(void) {
    check_partners(
        (tl_named_list[]){NAMED(F("Add", 0.3), F("Sum", 0.3), F("f@1", 0.3)),
                          NAMED({"Add", "App2", "()", 0.3, NULL, 0}, {"Sum", "App", "(int32)", 0.3, NULL, 0},
                                {"f@2", "App", "(int32)", 0.3, NULL, 0})},
        "01-");
}

static bool reads_as_pprof(const uint8_t *bytes, size_t size, int64_t *total) {
    tl_diag diag = {0};
    tl_arena arena = tl_arena_new(&diag);
    tl_profile profile;
    tl_looks_like_pprof((tl_bytes){bytes, size});
    bool ok = tl_read_pprof(&arena, tl_stream_of_memory(&arena, "file", bytes, size), &profile);
    CU_ASSERT(ok == tl_ok(&diag));
    *total = ok && profile.weight_sums.count ? TL_LAST(&profile.weight_sums) : 0;
    tl_arena_free(&arena);
    tl_diag_free(&diag);
    return ok;
}

static void a_cut_or_damaged_pprof_file_is_refused_or_read_safely(void) {
    uint64_t seed = 5;
    tl_arena *arena = test_arena();
    tl_profile profile = simulate(arena, MEANS(600, 300, 100), 0, &seed);
    tl_export export;
    tl_byte_array file = {0};
    tl_output *out = tl_output_to_memory(arena, &file);
    CU_ASSERT_FATAL(tl_export_prepare(arena, &profile, &export) && tl_write_pprof(arena, out, &export) &&
                    tl_output_close(out));
    CU_ASSERT(tl_looks_like_pprof((tl_bytes){file.items, file.count}));
    int64_t total = 0;
    for (size_t size = 0; size <= file.count; size++)
        if (reads_as_pprof(file.items, size, &total)) CU_ASSERT(total == export.total);
    CU_ASSERT(total == export.total);
    for (int i = 0; file.count && i < 3000; i++) {
        uint8_t *byte = &file.items[test_random(&seed) % file.count], original = *byte;
        *byte = (uint8_t)test_random(&seed);
        reads_as_pprof(file.items, file.count, &total);
        *byte = original;
    }
}

SUITE(comparison) {
    RUN(critical_values_match_the_tables);
    RUN(intervals_cover_the_true_ratio);
    RUN(many_functions_raise_few_false_alarms);
    RUN(only_the_slowed_function_is_blamed);
    RUN(erratic_functions_hide_no_regression);
    RUN(programs_of_one_or_two_functions);
    RUN(a_slower_machine_is_no_regression);
    RUN(work_that_only_moved_is_no_regression);
    RUN(many_small_functions_count_together);
    RUN(longer_gaps_are_a_regression_too);
    RUN(correlated_samples_raise_few_false_alarms);
    RUN(families_lose_only_the_compilers_numbers);
    RUN(closures_are_matched_by_order_size_and_surroundings);
    RUN(renamed_modules_and_new_parameters_match);
    RUN(a_cut_or_damaged_pprof_file_is_refused_or_read_safely);
}
