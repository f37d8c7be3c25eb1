#include "recorder/flight/folder_tree.h"

#include "base/os/file.h"
#include "base/output.h"
#include "base/text.h"
#include "readers/input/stream.h"

#include <ctype.h>
#include <stdlib.h>

static bool is_skipped(const char *name, const char *const *skipped) {
    while (*skipped && strcmp(*skipped, name) != 0) skipped++;
    return *skipped || name[0] == '.';
}

// `skipped` is NULL to list everything.
static void list_folder(tl_arena *arena, const char *top, const char *inner, const char *const *skipped,
                        tl_string_array *paths) {
    const char *folder = tl_format(arena, "%s/%s", top, inner);
    tl_os_folder *listing = folder ? tl_os_open_folder(folder) : NULL;
    for (const char *name; listing && (name = tl_os_next_entry(listing));) {
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || (skipped && is_skipped(name, skipped)))
            continue;
        const char *path = tl_format(arena, "%s%s%s", inner, name, tl_os_entry_is_folder(listing) ? "/" : "");
        if (path) (void)TL_PUSH(arena, paths, path);
    }
    if (listing) tl_os_close_folder(listing);
}

bool tl_list_tree(tl_arena *arena, const char *folder, const char *const *skipped, tl_string_array *paths) {
    list_folder(arena, folder, "", skipped, paths);
    for (size_t i = 0; i < paths->count; i++)
        if (tl_ends_with(paths->items[i], "/")) list_folder(arena, folder, paths->items[i], NULL, paths);
    return tl_ok(arena->diag);
}

void tl_remove_tree(tl_diag *diag, const char *folder) {
    tl_arena scratch = tl_arena_new(diag);
    tl_string_array paths = {0};
    if (tl_os_own_kind(folder) == TL_FILE_FOLDER) tl_list_tree(&scratch, folder, NULL, &paths);
    for (size_t i = paths.count; i-- > 0;) {
        const char *path = tl_format(&scratch, "%s/%s", folder, paths.items[i]);
        if (path) (tl_ends_with(path, "/") ? tl_os_remove_folder : tl_os_remove)(path);
    }
    tl_os_remove_folder(folder);
    tl_arena_free(&scratch);
}

bool tl_copy_file(tl_diag *diag, const char *from, const char *to) {
    int descriptor = tl_os_open(from);
    if (descriptor < 0) return tl_fail_errno(diag, "read", from);
    tl_arena scratch = tl_arena_new(diag);
    tl_stream *stream = tl_stream_of_descriptor(&scratch, from, descriptor);
    tl_output *out = stream ? tl_output_to_file(&scratch, to, 0600) : NULL;
    for (size_t size; out && (size = tl_stream_fill(stream, 1)); stream->at += size)
        tl_write(out, stream->at, size);
    bool ok = out && tl_output_close(out);
    tl_os_close(descriptor);
    tl_arena_free(&scratch);
    return ok;
}

static int compare_names(const void *a, const void *b) {
    return tl_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

tl_string_array tl_list_numbered_folders(tl_arena *arena, const char *folder, const char *prefix) {
    tl_string_array all = {0}, names = {0};
    list_folder(arena, folder, "", NULL, &all);
    TL_EACH(const char *const, name, &all) {
        if (tl_ends_with(*name, "/") && tl_starts_with(*name, prefix) &&
            isdigit((unsigned char)(*name)[strlen(prefix)]))
            (void)TL_PUSH(arena, &names, *name);
    }
    TL_SORT(&names, compare_names);
    return names;
}

uint64_t tl_next_folder_number(const tl_string_array *names, const char *prefix) {
    return names->count ? strtoull(TL_LAST(names) + strlen(prefix), NULL, 10) + 1 : 1;
}
