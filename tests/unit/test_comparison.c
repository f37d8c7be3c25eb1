#include "analyzer/compare/names.h"
#include "readers/pprof/pprof.h"
#include "readers/pprof/wire.h"
#include "tests/unit/unit.h"
#include "writers/profile/formats.h"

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

static tl_profile three_recordings(tl_arena *arena) {
    tl_profile profile = tl_profile_new(arena, TL_METRIC_CPU);
    for (uint32_t i = 0; i < 3; i++) {
        tl_part part = {"recording", "", "", "", .duration = 1000, .complete = true, .first_moment = i};
        CU_ASSERT(TL_PUSH(arena, &profile.parts, part) &&
                  TL_PUSH(arena, &profile.threads, (tl_thread){.name = "main"}));
        uint32_t frame = tl_profile_add_named_frame(&profile, tl_format(arena, "f%u", i));
        uint32_t stack = tl_profile_add_stack(&profile, &frame, 1);
        tl_profile_add_sample(
            &profile, (tl_single_sample){.stack = stack, .label = TL_NONE, .weight = 600, .count = 6});
    }
    return profile;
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
    tl_profile profile = three_recordings(arena);
    tl_export export;
    tl_byte_array file = {0};
    tl_output *out = tl_output_to_memory(arena, &file);
    CU_ASSERT_FATAL(tl_export_prepare(arena, &profile, &export) && tl_write_pprof(arena, out, &export) &&
                    tl_output_close(out));
    for (size_t size = 64; size <= file.count; size++)
        CU_ASSERT(tl_looks_like_pprof((tl_bytes){file.items, size}));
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
    RUN(families_lose_only_the_compilers_numbers);
    RUN(closures_are_matched_by_order_size_and_surroundings);
    RUN(renamed_modules_and_new_parameters_match);
    RUN(a_cut_or_damaged_pprof_file_is_refused_or_read_safely);
}
