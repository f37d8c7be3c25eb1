#include "base/os/file.h"
#include "base/text.h"
#include "cli/wildcards.h"
#include "tests/unit/unit.h"

#include <stdlib.h>

// A folder comes before what is in it.
static const char *const entries[] = {"b/",           "b/heap-2.zst", "b/heap-1.zst", "b/trace.zst", "A/",
                                      "A/heap-1.zst", "A/.heap.zst",  "empty/",       "記録.zst"};

// The matches without the folder, each followed by a space.
static const char *expanded(const char *folder, const char *pattern) {
    tl_string_array paths = {0};
    const char *joined = "";
    CU_ASSERT(tl_expand_wildcards(test_arena(), tl_format(test_arena(), "%s/%s", folder, pattern), &paths));
    TL_EACH(const char *const, path, &paths)
        joined = tl_format(test_arena(), "%s%s ", joined, *path + strlen(folder) + 1);
    return joined;
}

static void wildcards_match_in_any_part_of_a_path(void) {
    char folder[] = "/tmp/tracelift-wildcards-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(folder) != NULL);
    for (size_t i = 0; i < TL_COUNT_OF(entries); i++) {
        const char *path = tl_format(test_arena(), "%s/%s", folder, entries[i]);
        CU_ASSERT(tl_ends_with(path, "/") ? tl_os_make_folder(path, 0700)
                                          : tl_os_close(tl_os_create(path, 0600)));
    }
    CU_ASSERT_STRING_EQUAL(expanded(folder, "b/heap-*"), "b/heap-1.zst b/heap-2.zst ");
    CU_ASSERT_STRING_EQUAL(expanded(folder, "*/heap-1.zst"), "A/heap-1.zst b/heap-1.zst ");
    CU_ASSERT_STRING_EQUAL(expanded(folder, "a*/*.ZST"), "A/heap-1.zst ");
    CU_ASSERT_STRING_EQUAL(expanded(folder, "?/*a*e*"), "b/trace.zst ");
    CU_ASSERT_STRING_EQUAL(expanded(folder, "??.zst"), "記録.zst ");
    CU_ASSERT_STRING_EQUAL(expanded(folder, "empty/*"), "empty/* ");
    CU_ASSERT_STRING_EQUAL(expanded(folder, "missing"), "missing ");
    for (size_t i = TL_COUNT_OF(entries); i-- > 0;)
        CU_ASSERT(remove(tl_format(test_arena(), "%s/%s", folder, entries[i])) == 0);
    tl_os_remove_folder(folder);
}

SUITE(wildcards) {
    RUN(wildcards_match_in_any_part_of_a_path);
}
