#include "base/text.h"
#include "base/units.h"
#include "tests/unit/unit.h"

// Plain units are taken eight at a time, so the other one is tried in every place.
static void a_name_of_any_length_is_read_up_to_its_terminator(void) {
    for (size_t length = 0; length < 30; length++) {
        for (size_t odd = 0; odd <= length; odd++) {
            uint16_t units[40];
            char expected[40] = "", *end = expected;
            for (size_t i = 0; i < TL_COUNT_OF(units); i++)
                units[i] = i == length ? 0 : i == odd ? 0x141 : (uint16_t)('A' + i);
            for (size_t i = 0; i < length; i++) {
                if (i == odd) *end++ = '\xc5';
                *end++ = (char)(i == odd ? 0x81 : 'A' + i);
            }
            tl_cursor cursor = tl_cursor_of((const uint8_t *)units, sizeof units);
            CU_ASSERT_STRING_EQUAL(tl_copy_utf16(test_arena(), tl_read_utf16z(&cursor)), expected);
            CU_ASSERT_EQUAL(tl_left(&cursor), sizeof units - 2 * (length + 1));
        }
    }
}

static void utf16_becomes_utf8_and_bad_units_are_replaced(void) {
    const uint16_t units[] = {'a', 0xe9, 0x4e2d, 0xd83d, 0xde00, 0xd83d, 'z', 0};
    CU_ASSERT_STRING_EQUAL(tl_copy_utf16(test_arena(), (tl_bytes){(const uint8_t *)units, sizeof units}),
                           "aé中😀\uFFFDz\uFFFD");
}

static void bad_utf8_is_replaced_byte_by_byte(void) {
    const char *const bad[] = {"\x80", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe4\xb8", "\xff"};
    for (size_t i = 0; i < TL_COUNT_OF(bad); i++) {
        const char *text = bad[i];
        CU_ASSERT_EQUAL(tl_utf8_next(&text), TL_REPLACEMENT_CHARACTER);
        CU_ASSERT_PTR_EQUAL(text, bad[i] + 1);
    }
}

static void wide_and_combining_characters_have_their_widths(void) {
    CU_ASSERT_EQUAL(tl_text_width("a中e\u0301"), 4);
}

static void numbers_in_names_sort_by_value(void) {
    CU_ASSERT(tl_compare_natural("heap-2", "heap-10") < 0);
    CU_ASSERT(tl_compare_natural("heap-010", "heap-9") > 0);
    CU_ASSERT(tl_compare_natural("heap", "heap-1") < 0);
    CU_ASSERT(tl_compare_natural("a01", "a1") != 0);
    CU_ASSERT_EQUAL(tl_compare_natural("a1b", "a1b"), 0);
}

static void a_typo_finds_the_nearest_word_and_nonsense_none(void) {
    tl_nearest typo = {.typed = "tpo"}, nonsense = {.typed = "zebra"};
    const char *const words[] = {"tree", "top", "info"};
    for (size_t i = 0; i < TL_COUNT_OF(words); i++) {
        tl_nearest_offer(&typo, words[i]);
        tl_nearest_offer(&nonsense, words[i]);
    }
    CU_ASSERT_PTR_EQUAL(typo.best, words[1]);
    CU_ASSERT_PTR_NULL(nonsense.best);
}

static void amounts_read_well(void) {
    CU_ASSERT_STRING_EQUAL(tl_show_count(-1234567).text, "-1,234,567");
    CU_ASSERT_STRING_EQUAL(tl_show_count(-123).text, "-123");
    CU_ASSERT_STRING_EQUAL(tl_show_bytes(72000).text, "70.3 KB");
    CU_ASSERT_STRING_EQUAL(tl_show_bytes(1048575).text, "1.0 MB");
    CU_ASSERT_STRING_EQUAL(tl_show_bytes(INT64_MIN).text, "-8.0 EB");
    CU_ASSERT_STRING_EQUAL(tl_show_duration(1250000000).text, "1.25 s");
    CU_ASSERT_STRING_EQUAL(tl_show_percent(0.0001).text, "<0.1%");
}

SUITE(text) {
    RUN(a_name_of_any_length_is_read_up_to_its_terminator);
    RUN(utf16_becomes_utf8_and_bad_units_are_replaced);
    RUN(bad_utf8_is_replaced_byte_by_byte);
    RUN(wide_and_combining_characters_have_their_widths);
    RUN(numbers_in_names_sort_by_value);
    RUN(a_typo_finds_the_nearest_word_and_nonsense_none);
    RUN(amounts_read_well);
}
