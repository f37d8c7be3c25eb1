// The error rates of comparisons, on simulated programs whose changes are known.
#include "analyzer/compare/inference/statistics.h"
#include "analyzer/compare/profiles.h"
#include "analyzer/compare/stopping.h"
#include "base/os/strings.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <stdlib.h>

enum {
    TICK = 1000000,
    TRIALS = 100,
    DEEPEST = 8
};

// A stack reads "Main Run:12 lib.Parse", outermost first, with a line after a colon and a tilde if that is
// approximate. "lib." marks a package and "jit." the JIT. The rest is the user's.
typedef struct {
    const char *stack;
    double samples;
    bool is_erratic; // It varies by 30% between recordings, together with the others that do.
} place;

#define PROGRAM(...) ((const place[]){__VA_ARGS__, {NULL, 0, false}})
#define AT(text, count)                                                                                      \
    { text, count, false }

typedef struct {
    const place *programs[TL_SIDES];
    double speed_noise; // Between recordings.
    double slowdown;    // Of the new side's machine.
    tl_design_kind design;
    size_t recordings; // 0 for five.
    tl_compared by;
    // The recorder's speed probe follows the machine's speed to this power, with 2% of noise; 0 for no probe.
    double probe_power;
    double probe_bias; // The new build itself slows the probe by this much.
} experiment;

static double uniform(uint64_t *seed) {
    return ((double)(test_random(seed) % 1000000) + 0.5) / 1000000;
}

static double normal(uint64_t *seed) {
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * M_PI * uniform(seed));
}

static uint32_t add_frame(tl_profile *profile, char *word) {
    const char *name = tl_cut_field(&word, ":");
    if (strcmp(name, "[no_stack]") == 0) name = TL_NO_STACK_FRAME;
    tl_category category = strncmp(name, "lib.", 4) == 0   ? TL_CATEGORY_PACKAGE
                           : strncmp(name, "jit.", 4) == 0 ? TL_CATEGORY_JIT
                           : strcmp(name, "[kernel]") == 0 ? TL_CATEGORY_KERNEL
                                                           : TL_CATEGORY_OWN;
    tl_function function = {.name = name,
                            .module = category == TL_CATEGORY_OWN ? "App" : "Lib",
                            .signature = "",
                            .category = category};
    tl_frame frame = {.function = tl_profile_add_function(profile, function)};
    if (word) {
        frame.file = "App.cs";
        frame.line = (uint32_t)strtoul(word, &word, 10);
        frame.approximate = *word == '~';
    }
    return tl_profile_add_frame(profile, frame);
}

static uint32_t add_stack(tl_profile *profile, const char *text) {
    uint32_t frames[DEEPEST], depth = 0;
    char *words = tl_copy_string(profile->arena, text);
    for (char *word; (word = tl_cut_field(&words, " "));)
        frames[DEEPEST - ++depth] = add_frame(profile, word);
    return tl_profile_add_stack(profile, frames + DEEPEST - depth, depth);
}

static void add_recording(tl_profile *profile, const place *program, double speed, uint64_t *seed) {
    tl_part part = {"recording",
                    "",
                    "",
                    "",
                    .duration = 1000LL * TICK,
                    .complete = true,
                    .first_moment = (uint32_t)profile->times.count};
    CU_ASSERT(TL_PUSH(profile->arena, &profile->parts, part));
    CU_ASSERT(TL_PUSH(profile->arena, &profile->threads, (tl_thread){.name = "main"}));
    double memory_speed = exp(0.3 * normal(seed));
    for (const place *at = program; at->stack; at++) {
        double mean = at->samples * speed * (at->is_erratic ? memory_speed : 1);
        int64_t count = llround(mean + sqrt(mean) * normal(seed));
        tl_single_sample sample = {
            .stack = add_stack(profile, at->stack), .label = TL_NONE, .weight = count * TICK, .count = count};
        if (count > 0) tl_profile_add_sample(profile, sample);
    }
}

static tl_comparison run_once(tl_arena *arena, const experiment *setup, double error_share, uint64_t seed) {
    tl_criteria criteria = {.design = setup->design,
                            .threshold = 0.05,
                            .min_cost = 0.01,
                            .error_rate = TL_ERROR_RATE * error_share};
    tl_profile sides[] = {tl_profile_new(arena, TL_METRIC_CPU), tl_profile_new(arena, TL_METRIC_CPU)};
    size_t count = setup->recordings ? setup->recordings : 5;
    double *probes = TL_NEW(arena, double, TL_SIDES *count);
    criteria.probes = probes;
    for (size_t i = 0; i < count; i++) {
        for (int side = 0; side < TL_SIDES; side++) {
            double speed = exp(setup->speed_noise * normal(&seed)) * (1 + side * setup->slowdown);
            add_recording(&sides[side], setup->programs[side], speed, &seed);
            if (setup->probe_power == 0) continue;
            probes[(size_t)side * count + i] =
                pow(speed, setup->probe_power) * exp(0.02 * normal(&seed)) * (1 + side * setup->probe_bias);
        }
    }
    tl_comparison result;
    CU_ASSERT_FATAL(tl_compare_profiles(arena, sides, setup->by, &criteria, &result));
    return result;
}

static void check_figures(const tl_comparison *result) {
    CU_ASSERT(result->verdict != TL_IMPROVED || result->whole.change <= 0);
    CU_ASSERT(result->verdict != TL_IMPROVED || result->whole.recorded_new <= result->whole.amounts[TL_BASE]);
    TL_EACH(const tl_comparison_row, row, &result->rows) {
        const tl_change *own = &row->own;
        CU_ASSERT(own->cost == own->amounts[TL_NEW_SIDE] - own->amounts[TL_BASE]);
        CU_ASSERT(own->low <= own->change && own->change <= own->high);
        CU_ASSERT(own->verdict != TL_UNCHANGED || (own->low > -0.05 && own->high <= 0.05));
        CU_ASSERT(own->verdict != TL_REGRESSED || own->low > 0);
    }
}

typedef struct {
    int verdicts[TL_INCONCLUSIVE + 1];
    int blamed; // Regressed, with the expected culprit.
    int changed;
} outcomes;

static uint64_t seed_of(int trial) {
    return 0x9e3779b97f4a7c15U * (uint64_t)(trial + 1);
}

// `culprit` reads "call Render:12", with line 0 for none.
static outcomes repeat(experiment setup, const char *culprit) {
    static const char *const kinds[] = {"function", "call", "module"};
    outcomes found = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        tl_arena arena = tl_arena_new(test_arena()->diag);
        tl_comparison result = run_once(&arena, &setup, 1, seed_of(trial));
        const tl_culprit *named = &result.culprit;
        check_figures(&result);
        found.verdicts[result.verdict]++;
        found.changed += tl_is_change(result.verdict);
        found.blamed +=
            result.verdict == TL_REGRESSED && named->name &&
            strcmp(culprit, tl_format(&arena, "%s %s:%u", kinds[named->kind], named->name, named->line)) == 0;
        tl_arena_free(&arena);
    }
    return found;
}

static outcomes repeat_for(const place *first, const place *second, double speed_noise, const char *culprit) {
    return repeat((experiment){.programs = {first, second}, .speed_noise = speed_noise}, culprit);
}

// Store, and Render called from each of `lines`, which spread over many small library functions.
static const place *publisher(const char *render, const int *lines, double each) {
    TL_ARRAY(place) places = {0};
    tl_arena *arena = test_arena();
    for (int i = 0; i < 20; i++) {
        for (const int *line = lines; *line; line++) {
            double samples = line == lines ? 50 : each;
            const char *stack =
                tl_format(arena, "Main:3 Publish:%d %s:30 lib.ToHtml lib.html%d", *line, render, i);
            CU_ASSERT(TL_PUSH(arena, &places, (place){stack, samples, false}));
        }
        CU_ASSERT(TL_PUSH(arena, &places,
                          (place){tl_format(arena, "Main:3 Publish:20 Store:40 lib.json%d", i), 50, false}));
    }
    CU_ASSERT(TL_PUSH(arena, &places, (place){0}));
    return places.items;
}

#define LINES(...) ((const int[]){__VA_ARGS__, 0})
#define THREE(a, b, c) PROGRAM(AT("Main:1 Heavy", a), AT("Main:2 Medium", b), AT("Main:3 Light", c))

static void critical_values_match_the_tables(void) {
    static const double cases[][3] = {{0.05, 1, 12.706},      {0.05, 2, 4.303},        {0.05, 5, 2.571},
                                      {0.01, 8, 3.355},       {0.001, 9, 4.781},       {0.1, 30, 1.697},
                                      {0.05, INFINITY, 1.96}, {0.001, INFINITY, 3.291}};
    for (size_t i = 0; i < TL_COUNT_OF(cases); i++)
        CU_ASSERT_DOUBLE_EQUAL(tl_t_critical(cases[i][0], cases[i][1]), cases[i][2], 0.001);
}

static void intervals_cover_the_true_ratio(void) {
    uint64_t seed = 3;
    double amounts[10], ones[] = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    for (int is_paired = 0; is_paired < 2; is_paired++) {
        int covered = 0;
        for (int trial = 0; trial < 2000; trial++) {
            for (int i = 0; i < 5; i++) {
                double speed = 1 + 0.1 * is_paired * normal(&seed);
                for (int side = 0; side < TL_SIDES; side++)
                    amounts[side * 5 + i] = (side ? 130 : 100) * (speed + 0.1 * normal(&seed));
            }
            tl_design design = {.recordings = {5, 5}, .is_paired = is_paired, .divisors = ones};
            tl_estimate estimate =
                tl_estimate_of(&design, &(tl_series){.amounts = amounts, .references = ones});
            tl_interval interval = tl_interval_of(&estimate, 0.05);
            covered += interval.low < 0.3 && 0.3 < interval.high;
        }
        CU_ASSERT(covered > 1860 && covered < 1940);
    }
}

static void identical_programs_raise_few_false_alarms(void) {
    const place *program = publisher("Render", LINES(10), 0);
    int alarms = 0;
    for (tl_design_kind design = TL_DESIGN_UNKNOWN; design <= TL_DESIGN_PAIRS; design++)
        alarms +=
            repeat((experiment){.programs = {program, program}, .speed_noise = 0.1, .design = design}, "")
                .changed;
    CU_ASSERT(alarms <= 4 * 5);
    CU_ASSERT(repeat((experiment){.programs = {program, program}, .speed_noise = 0.2, .recordings = 1}, "")
                  .changed <= 5);
}

static void only_the_slowed_function_is_blamed(void) {
    const place *base = THREE(1200, 600, 200), *slow = THREE(1200, 780, 200);
    CU_ASSERT(repeat_for(base, slow, 0.05, "function Medium:2").blamed >= 90);
    CU_ASSERT(repeat_for(slow, base, 0.05, "").verdicts[TL_IMPROVED] >= 90);
    CU_ASSERT(repeat_for(base, slow, 0.2, "").verdicts[TL_IMPROVED] == 0);
    // It holds most of the time; and the same with a fixed duration, where the others' amounts fall.
    CU_ASSERT(repeat_for(base, THREE(1680, 600, 200), 0.05, "function Heavy:1").blamed >= 90);
    CU_ASSERT(repeat_for(base, THREE(1355, 484, 161), 0, "function Heavy:1").blamed >= 90);
    CU_ASSERT(repeat((experiment){.programs = {base, slow}, .speed_noise = 0.05, .slowdown = 1},
                     "function Medium:2")
                  .blamed >= 80);
}

static void a_call_made_twice_is_blamed_with_its_line(void) {
    const place *base = publisher("Render", LINES(10), 0);
    const place *twice = publisher("Render", LINES(10, 12), 50),
                *fifth = publisher("Render", LINES(10, 12), 10);
    CU_ASSERT(repeat_for(base, twice, 0.1, "call Render:12").blamed >= 95);
    CU_ASSERT(repeat_for(base, fifth, 0.1, "call Render:12").blamed >= 90);
    CU_ASSERT(repeat_for(fifth, base, 0.1, "").verdicts[TL_REGRESSED] == 0);
}

static void a_cost_spread_over_a_library_is_blamed_on_the_call(void) {
    const place *base = publisher("Render", LINES(10), 0), *slow = publisher("Render", LINES(10, 10), 10);
    experiment setup = {.programs = {base, slow}, .speed_noise = 0.03, .design = TL_DESIGN_TURNS};
    CU_ASSERT(repeat(setup, "call Render:10").blamed >= 90);
    // With wild noise the total cannot say which of the two calls moved, and mostly no verdict is given.
    CU_ASSERT(repeat_for(base, slow, 0.15, "").verdicts[TL_IMPROVED] <= 2);
    CU_ASSERT(repeat_for(slow, base, 0.15, "").verdicts[TL_REGRESSED] <= 2);
}

static void a_frame_that_the_jit_hid_is_not_blamed(void) {
    const place *base = PROGRAM(AT("Main:1 Render lib.html", 1000), AT("Main:2 Store lib.json", 700),
                                AT("Main:2 Store Wrap:5 lib.json", 100), AT("Main:3 Log", 300));
    const place *slow = PROGRAM(AT("Main:1 Render lib.html", 1500), AT("Main:2 Store Wrap:5 lib.json", 800),
                                AT("Main:3 Log", 300));
    CU_ASSERT(repeat_for(base, slow, 0.05, "call Render:1").blamed >= 90);
}

static void refactorings_are_no_regression(void) {
    const place *base = publisher("Render", LINES(10), 0), *renamed = publisher("Draw", LINES(10), 0);
    CU_ASSERT(repeat_for(base, renamed, 0.1, "").changed <= 7);
    const place *whole = PROGRAM(AT("Main Work", 900), AT("Main Other", 600));
    const place *extracted = PROGRAM(AT("Main Work", 850), AT("Main Work Step", 50), AT("Main Other", 600));
    CU_ASSERT(repeat_for(whole, extracted, 0.1, "").changed <= 7);
    CU_ASSERT(repeat_for(extracted, whole, 0.1, "").changed <= 7);
    const place *added = PROGRAM(AT("Main Work", 900), AT("Main Work Step", 150), AT("Main Other", 600));
    CU_ASSERT(repeat_for(whole, added, 0.1, "function Step:0").blamed >= 80);
}

static void erratic_functions_hide_no_regression(void) {
    const place *base = PROGRAM(AT("Pricing", 600), AT("Hash", 300), AT("Root", 200), {"Route", 500, true},
                                {"Stock", 150, true});
    const place *slow = PROGRAM(AT("Pricing", 780), AT("Hash", 300), AT("Root", 200), {"Route", 500, true},
                                {"Stock", 150, true});
    outcomes found = repeat_for(base, slow, 0.02, "function Pricing:0");
    CU_ASSERT(found.blamed >= 85 && !found.verdicts[TL_IMPROVED]);
    CU_ASSERT(repeat_for(base, base, 0.02, "").changed <= 5);
}

static void a_slower_machine_is_no_regression_unless_the_sides_took_turns(void) {
    const place *base = THREE(1200, 600, 200);
    experiment setup = {.programs = {base, base}, .speed_noise = 0.02, .slowdown = 0.5};
    CU_ASSERT(repeat(setup, "").verdicts[TL_INCONCLUSIVE] >= 93);
    setup.design = TL_DESIGN_TURNS;
    CU_ASSERT(repeat(setup, "").verdicts[TL_REGRESSED] == TRIALS);
}

static void a_steady_call_is_not_measured_against_an_erratic_rest(void) {
    const place *base = PROGRAM(AT("Main:1 Read lib.parse", 1000), {"Main:2 Write lib.render", 1000, true});
    const place *slow = PROGRAM(AT("Main:1 Read lib.parse", 1200), {"Main:2 Write lib.render", 1000, true});
    CU_ASSERT(repeat((experiment){{base, slow}, 0.02, .design = TL_DESIGN_TURNS}, "call Read:1").blamed >=
              70);
    CU_ASSERT(repeat((experiment){{base, base}, 0.02, .design = TL_DESIGN_TURNS}, "").changed <= 7);
    CU_ASSERT(
        repeat((experiment){{slow, base}, 0.02, .design = TL_DESIGN_TURNS}, "").verdicts[TL_REGRESSED] <= 2);
}

static void the_speed_probe_shows_a_slowdown_that_the_machines_noise_hides(void) {
    const place *base = THREE(1200, 600, 200), *slow = THREE(1380, 690, 230);
    experiment setup = {.programs = {base, slow}, .speed_noise = 0.15, .design = TL_DESIGN_TURNS};
    CU_ASSERT(repeat(setup, "").verdicts[TL_REGRESSED] <= 30);
    setup.probe_power = 1.5;
    CU_ASSERT(repeat(setup, "").verdicts[TL_REGRESSED] >= 90);
    setup.programs[TL_NEW_SIDE] = base;
    setup.slowdown = 0.15;
    CU_ASSERT(repeat(setup, "").changed <= 7);
}

static void a_speed_probe_that_tells_nothing_does_no_harm(void) {
    const place *base = THREE(1200, 600, 200);
    int alarms = 0;
    for (size_t recordings = 4; recordings <= 6; recordings++)
        for (tl_design_kind design = TL_DESIGN_TURNS; design <= TL_DESIGN_PAIRS; design++)
            alarms += repeat((experiment){{base, base}, 0.1, 0, design, recordings, .probe_power = 1e-9}, "")
                          .changed;
    CU_ASSERT(alarms <= 6 * 5);
    // On a steady machine, a build that slows the probe too is still slower.
    experiment setup = {
        {base, THREE(1440, 720, 240)}, .design = TL_DESIGN_TURNS, .probe_power = 1, .probe_bias = 0.2};
    CU_ASSERT(repeat(setup, "").verdicts[TL_REGRESSED] >= 95);
}

static void pairs_are_not_adjusted_by_a_probe_that_the_build_slows(void) {
    const place *base = THREE(1200, 600, 200), *slow = THREE(1440, 720, 240);
    experiment setup = {{base, slow}, 0.1, 0, TL_DESIGN_PAIRS, 30, .probe_power = 1, .probe_bias = 0.2};
    CU_ASSERT(repeat(setup, "").verdicts[TL_REGRESSED] >= 95);
}

static void what_has_no_stack_hides_no_regression(void) {
    const place *base = PROGRAM(AT("[no_stack]", 2000), AT("Main:2 Sleep", 1000));
    const place *slow = PROGRAM(AT("[no_stack]", 2000), AT("Main:2 Sleep", 1700));
    const place *more = PROGRAM(AT("[no_stack]", 3000), AT("Main:2 Sleep", 1000));
    CU_ASSERT(
        repeat((experiment){{base, slow}, 0.02, .design = TL_DESIGN_VOUCHED}, "").verdicts[TL_REGRESSED] >=
        95);
    experiment setup = {{base, more}, 0.02, .design = TL_DESIGN_PAIRS};
    CU_ASSERT(repeat(setup, "").verdicts[TL_REGRESSED] >= 95);
    setup.design = TL_DESIGN_VOUCHED;
    CU_ASSERT(run_once(test_arena(), &setup, 1, 1).reason == TL_REASON_NO_STACKS);
}

static void what_has_no_stack_decides_nothing(void) {
    const place *root = PROGRAM(AT("Main:1 Query", 900), AT("Main:2 Sleep", 600));
    const place *user = PROGRAM(AT("[no_stack]", 900), AT("Main:2 Sleep", 600));
    const place *parked = PROGRAM(AT("[no_stack]", 1900), AT("Main:2 Sleep", 600));
    for (tl_design_kind design = TL_DESIGN_UNKNOWN; design <= TL_DESIGN_VOUCHED; design++) {
        CU_ASSERT(repeat((experiment){{root, user}, 0.02, .design = design}, "").changed == 0);
        CU_ASSERT(repeat((experiment){{user, root}, 0.02, .design = design}, "").changed == 0);
        CU_ASSERT(repeat((experiment){{root, parked}, 0.02, .design = design}, "").changed == 0);
    }
    CU_ASSERT(test_warned("STACKS_DIFFER"));
    const place *slow = PROGRAM(AT("[no_stack]", 900), AT("Main:2 Sleep", 3000));
    CU_ASSERT(
        repeat((experiment){{root, slow}, 0.02, .design = TL_DESIGN_VOUCHED}, "").verdicts[TL_REGRESSED] >=
        95);
}

static void the_jit_is_reported_apart(void) {
    experiment setup = {.programs = {PROGRAM(AT("Main Work", 2000), AT("Main Work jit.compile", 300)),
                                     PROGRAM(AT("Main Work", 2000), AT("Main Work jit.compile", 900))},
                        .design = TL_DESIGN_TURNS};
    CU_ASSERT(repeat(setup, "").changed <= 5);
    tl_comparison result = run_once(test_arena(), &setup, 1, 1);
    CU_ASSERT_FATAL(result.apart.count == 1 && result.apart.items[0].kind == TL_TOTAL_JIT);
    CU_ASSERT_DOUBLE_EQUAL(result.apart.items[0].change.change, 2, 0.3);
}

static void kernel_time_on_one_side_counts_only_if_they_took_turns(void) {
    experiment setup = {.programs = {PROGRAM(AT("Main Work", 2000)),
                                     PROGRAM(AT("Main Work", 2000), AT("Main Work [kernel]", 900))},
                        .design = TL_DESIGN_VOUCHED};
    CU_ASSERT(repeat(setup, "").changed <= 5);
    CU_ASSERT(test_warned("KERNEL_TIME_DIFFERS"));
    setup.design = TL_DESIGN_TURNS;
    CU_ASSERT(repeat(setup, "").verdicts[TL_REGRESSED] == TRIALS);
}

static void approximate_lines_decide_nothing(void) {
    experiment setup = {.programs = {PROGRAM(AT("Work:5", 500), AT("Work:9", 500), AT("Other:20", 1000)),
                                     PROGRAM(AT("Work:5~", 900), AT("Work:9", 100), AT("Other:20", 1000))},
                        .by = TL_COMPARE_LINES};
    CU_ASSERT(repeat(setup, "").changed <= 5);
    setup.programs[TL_NEW_SIDE] = PROGRAM(AT("Work:5~", 1900), AT("Work:9", 100), AT("Other:20", 1000));
    tl_comparison result = run_once(test_arena(), &setup, 1, 1);
    CU_ASSERT(result.verdict == TL_REGRESSED && !result.culprit.line);
    TL_EACH(const tl_comparison_row, row, &result.rows) CU_ASSERT(!tl_is_change(row->own.verdict));
}

// A two-second program with five minutes: a pair takes five seconds. The same seed gives the same first
// pairs.
static outcomes repeat_until_settled(experiment setup, int trials) {
    const int64_t budget = 300, pair = 5;
    outcomes found = {0};
    setup.design = TL_DESIGN_PAIRS;
    for (int trial = 0; trial < trials; trial++) {
        tl_stopping_rule rule = {.budget = budget};
        tl_verdict verdict = TL_INCONCLUSIVE;
        tl_look look = {0};
        double spent = 0;
        for (setup.recordings = 1; verdict == TL_INCONCLUSIVE && !look.is_last; setup.recordings++) {
            int64_t now = pair * (int64_t)setup.recordings;
            if (!(look = tl_plan_look(&rule, setup.recordings, now)).is_due) continue;
            tl_arena arena = tl_arena_new(test_arena()->diag);
            verdict = run_once(&arena, &setup, look.error_share, seed_of(trial)).verdict;
            tl_arena_free(&arena);
            tl_note_look(&rule, setup.recordings, now, now);
            spent += look.error_share;
            CU_ASSERT(now <= budget && spent <= 1 + 1e-9 && (!look.is_last || look.error_share >= 0.5));
        }
        found.verdicts[verdict]++;
        found.changed += tl_is_change(verdict);
    }
    return found;
}

static void looking_again_and_again_keeps_the_error_rate(void) {
    const place *base = THREE(1200, 600, 200);
    experiment setup = {.programs = {base, base}, .speed_noise = 0.05};
    outcomes same = repeat_until_settled(setup, 2 * TRIALS);
    CU_ASSERT(same.changed <= 10 && same.verdicts[TL_UNCHANGED] >= 160);
    setup.slowdown = 0.05;
    outcomes slow = repeat_until_settled(setup, TRIALS);
    CU_ASSERT(slow.verdicts[TL_REGRESSED] >= 90 && !slow.verdicts[TL_IMPROVED]);
}

SUITE(verdicts) {
    RUN(critical_values_match_the_tables);
    RUN(intervals_cover_the_true_ratio);
    RUN(identical_programs_raise_few_false_alarms);
    RUN(only_the_slowed_function_is_blamed);
    RUN(a_call_made_twice_is_blamed_with_its_line);
    RUN(a_cost_spread_over_a_library_is_blamed_on_the_call);
    RUN(a_frame_that_the_jit_hid_is_not_blamed);
    RUN(refactorings_are_no_regression);
    RUN(erratic_functions_hide_no_regression);
    RUN(a_slower_machine_is_no_regression_unless_the_sides_took_turns);
    RUN(a_steady_call_is_not_measured_against_an_erratic_rest);
    RUN(the_speed_probe_shows_a_slowdown_that_the_machines_noise_hides);
    RUN(a_speed_probe_that_tells_nothing_does_no_harm);
    RUN(pairs_are_not_adjusted_by_a_probe_that_the_build_slows);
    RUN(what_has_no_stack_hides_no_regression);
    RUN(what_has_no_stack_decides_nothing);
    RUN(the_jit_is_reported_apart);
    RUN(kernel_time_on_one_side_counts_only_if_they_took_turns);
    RUN(approximate_lines_decide_nothing);
    RUN(looking_again_and_again_keeps_the_error_rate);
}
