#include "cli/wildcards.h"

#include "base/os/file.h"
#include "base/text.h"

#include <ctype.h>

#define WILDCARDS "*?"
#define LONG_PATH_PREFIX "\\\\?\\"

// After a mismatch, the latest star takes one more character.
static bool matches(const char *pattern, const char *end, const char *name) {
    const char *after_star = NULL, *starred = NULL;
    while (*name) {
        if (pattern < end && *pattern == '*') {
            after_star = ++pattern;
            starred = name;
        } else if (pattern < end && *pattern == '?') {
            pattern++;
            tl_utf8_next(&name);
        } else if (pattern < end && tolower((unsigned char)*pattern) == tolower((unsigned char)*name)) {
            pattern++;
            name++;
        } else if (after_star) {
            tl_utf8_next(&starred);
            pattern = after_star;
            name = starred;
        } else {
            return false;
        }
    }
    return pattern + strspn(pattern, "*") >= end;
}

static const char *first_wildcard(const char *path) {
    return strpbrk(path + (tl_starts_with(path, LONG_PATH_PREFIX) ? strlen(LONG_PATH_PREFIX) : 0), WILDCARDS);
}

// Replaces the first part that has a wildcard by each name that it matches. Hidden files match none.
static bool expand_part(tl_arena *arena, const char *path, tl_string_array *pending) {
    char *parent = tl_copy(arena, path, (size_t)(first_wildcard(path) - path));
    if (!parent) return false;
    const char *part = path + tl_os_folder_length(parent), *rest = part + strcspn(part, tl_os_separators);
    parent[part - path] = '\0';
    tl_os_folder *folder = tl_os_open_folder(*parent ? parent : ".");
    for (const char *name; folder && tl_ok(arena->diag) && (name = tl_os_next_entry(folder));) {
        if (name[0] == '.' || strpbrk(name, WILDCARDS) || !matches(part, rest, name)) continue;
        const char *match = tl_format(arena, "%s%s%s", parent, name, rest);
        if (match) (void)TL_PUSH(arena, pending, match);
    }
    if (folder) tl_os_close_folder(folder);
    return tl_ok(arena->diag);
}

static int compare_paths(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool tl_expand_wildcards(tl_arena *arena, const char *word, tl_string_array *paths) {
    tl_string_array pending = {0}, found = {0};
    bool ok = !first_wildcard(word) || TL_PUSH(arena, &pending, word);
    while (ok && pending.count) {
        const char *path = pending.items[--pending.count];
        if (first_wildcard(path))
            ok = expand_part(arena, path, &pending);
        else if (tl_os_path_info(path).kind != TL_FILE_MISSING)
            ok = TL_PUSH(arena, &found, path);
    }
    TL_SORT(&found, compare_paths);
    TL_EACH(const char *const, path, &found) ok = ok && TL_PUSH(arena, paths, *path);
    return ok && (found.count || TL_PUSH(arena, paths, word));
}
