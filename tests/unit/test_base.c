#include "base/hash.h"
#include "base/intern.h"
#include "base/output.h"
#include "base/text.h"
#include "tests/unit/unit.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void a_map_agrees_with_an_array(void) {
    enum {
        KEYS = 3000
    };
    uint32_t *expected = tl_new_indices(test_arena(), KEYS);
    tl_map map = {0};
    uint64_t seed = 1;
    for (uint32_t step = 0; step < 2 * KEYS; step++) {
        uint64_t key = test_random(&seed) % KEYS;
        expected[key] = step;
        CU_ASSERT_FATAL(tl_map_put(test_arena(), &map, key << 40, step));
    }
    size_t wrong = 0;
    for (uint64_t key = 0; key < KEYS; key++) wrong += tl_map_get(&map, key << 40) != expected[key];
    CU_ASSERT_EQUAL(wrong, 0);
}

static void interned_bytes_keep_their_number_and_place(void) {
    tl_intern_table table = {0};
    CU_ASSERT_FATAL(tl_intern_string(test_arena(), &table, "first") == 0);
    const char *first = tl_interned_string(&table, 0);
    for (uint32_t i = 1; i < 5000; i++) CU_ASSERT_FATAL(tl_intern(test_arena(), &table, &i, sizeof i) == i);
    CU_ASSERT_EQUAL(tl_intern_string(test_arena(), &table, "first"), 0);
    CU_ASSERT_STRING_EQUAL(first, "first");
    CU_ASSERT_EQUAL(tl_intern_find(&table, "firs", 4), TL_NONE);
}

static void a_size_that_overflows_is_an_error(void) {
    CU_ASSERT_PTR_NULL(tl_alloc(test_arena(), SIZE_MAX / 2, 4));
    CU_ASSERT_EQUAL(test_arena()->diag->error, TL_ERROR_OUT_OF_MEMORY);
    tl_u32_array array = {0};
    CU_ASSERT_FALSE(TL_RESERVE(test_arena(), &array, (size_t)TL_NONE));
}

static void a_cursor_stays_failed(void) {
    tl_cursor cursor = tl_cursor_of("\x81\x01\x07\x08\x09", 5);
    CU_ASSERT_EQUAL(tl_read_varint(&cursor), 129);
    CU_ASSERT_EQUAL(tl_read_u32(&cursor), 0);
    CU_ASSERT_EQUAL(tl_read_u8(&cursor), 0);
    CU_ASSERT(cursor.failed);
}

static void warnings_are_kept_once_and_capped(void) {
    tl_diag *diag = test_arena()->diag;
    for (int i = 0; i < 10; i++) TL_WARN(diag, symbol_search_stopped, i / 2);
    CU_ASSERT_EQUAL(diag->warning_count, 5);
    for (int i = 0; i < 1000; i++) TL_WARN(diag, symbol_search_stopped, i);
    CU_ASSERT_EQUAL(diag->warning_count, 201);
    CU_ASSERT(test_warned("TOO_MANY_WARNINGS"));
    CU_ASSERT_STRING_EQUAL(tl_last_warning(diag)->code, "SEARCH_STOPPED");
}

static void a_flood_of_warnings_hides_no_other_kind(void) {
    tl_diag *diag = test_arena()->diag;
    for (int i = 0; i < 1000; i++) TL_WARN(diag, symbol_search_stopped, i);
    TL_WARN(diag, manifest_damaged, "a");
    TL_WARN(diag, manifest_damaged, "b");
    CU_ASSERT_EQUAL(diag->warning_count, 202);
    CU_ASSERT_STRING_EQUAL(tl_last_warning(diag)->code, "DAMAGED_MANIFEST");
}

static void a_warning_keeps_a_copy_of_its_arguments(void) {
    tl_diag *diag = test_arena()->diag;
    char name[] = "{objects}";
    TL_WARN(diag, gcdump_size_cut, 2, name);
    name[0] = 'x';
    tl_message data = tl_warning_data(&diag->warnings[0]);
    CU_ASSERT_EQUAL(data.arguments[0].integer, 2);
    CU_ASSERT_STRING_EQUAL(data.arguments[1].text, "{objects}");
    CU_ASSERT_PTR_NOT_NULL(strstr(diag->warnings[0].message, "so 2 objects of {objects} will look"));
}

static void long_arguments_are_cut(void) {
    tl_diag *diag = test_arena()->diag;
    char name[3 * TL_MESSAGE_SIZE] = "";
    memset(name, 'a', sizeof name - 1);
    TL_WARN(diag, pdb_damaged, name, name);
    CU_ASSERT_EQUAL(strlen(diag->warnings[0].message), TL_MESSAGE_SIZE - 1);
    CU_ASSERT_STRING_EQUAL(tl_warning_data(&diag->warnings[0]).arguments[1].text, "");
}

static size_t entries_in(const char *folder) {
    size_t count = 0;
    DIR *directory = opendir(folder);
    while (directory && readdir(directory)) count++;
    if (directory) closedir(directory);
    return count - 2;
}

static void a_failed_output_leaves_the_old_file_and_nothing_else(void) {
    char folder[] = "/tmp/tracelift-unit-XXXXXX", text[8] = "";
    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(folder));
    const char *path = tl_format(test_arena(), "%s/out", folder);
    tl_output *out = tl_output_to_file(test_arena(), path, 0600);
    tl_write_string(out, "old");
    CU_ASSERT(tl_output_close(out));

    out = tl_output_to_file(test_arena(), path, 0600);
    tl_write_repeated(out, "new", 100000);
    tl_fail(test_arena()->diag, TL_ERROR_OTHER, "stop");
    CU_ASSERT_FALSE(tl_output_close(out));
    FILE *file = fopen(path, "r");
    CU_ASSERT(file && fread(text, 1, sizeof text - 1, file) == 3 && fclose(file) == 0);
    CU_ASSERT_STRING_EQUAL(text, "old");
    CU_ASSERT_EQUAL(entries_in(folder), 1);
    CU_ASSERT(unlink(path) == 0 && rmdir(folder) == 0);
}

// Such are a type and three of its fields. A collision would give one type the field of another.
static void small_keys_with_short_inputs_do_not_collide(void) {
    tl_map seen = {0};
    for (uint64_t key = 0; key < 64; key++)
        for (uint8_t last = 0; last < 64; last++)
            CU_ASSERT(tl_map_put(test_arena(), &seen, tl_hash_with((uint8_t[]){0, 1, last}, 3, key), 0));
    CU_ASSERT_EQUAL(seen.count, 64 * 64);
}

SUITE(base) {
    RUN(small_keys_with_short_inputs_do_not_collide);
    RUN(a_map_agrees_with_an_array);
    RUN(interned_bytes_keep_their_number_and_place);
    RUN(a_size_that_overflows_is_an_error);
    RUN(a_cursor_stays_failed);
    RUN(warnings_are_kept_once_and_capped);
    RUN(a_flood_of_warnings_hides_no_other_kind);
    RUN(a_warning_keeps_a_copy_of_its_arguments);
    RUN(long_arguments_are_cut);
    RUN(a_failed_output_leaves_the_old_file_and_nothing_else);
}
