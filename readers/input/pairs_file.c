#include "readers/input/pairs_file.h"

#include "base/os/file.h"
#include "readers/input/json.h"
#include "readers/input/stream.h"

#include <jansson.h>
#include <string.h>

enum {
    LARGEST_FILE = 1 << 20
};

static bool read_option(tl_arena *arena, const json_t *entry, tl_pairs_file *file) {
    const char *name = json_string_value(json_object_get(entry, "name"));
    const char *value = json_string_value(json_object_get(entry, "value"));
    if (!name) return false;
    tl_stored_option option = {tl_copy_string(arena, name), value ? tl_copy_string(arena, value) : NULL};
    return tl_ok(arena->diag) && TL_PUSH(arena, &file->options, option);
}

static bool read_members(tl_arena *arena, const char *path, const json_t *root, tl_pairs_file *file) {
    const json_t *options = json_object_get(root, "options");
    if (json_number_value(json_object_get(root, "format_version")) > TL_PAIRS_VERSION)
        return TL_FAIL(arena->diag, pairs_file_too_new, path);
    *file = (tl_pairs_file){.error_share = json_number_value(json_object_get(root, "error_share"))};
    bool ok = file->error_share > 0 && file->error_share <= 1 && json_is_array(options);
    for (size_t i = 0; ok && i < json_array_size(options); i++)
        ok = read_option(arena, json_array_get(options, i), file);
    return ok || TL_FAIL(arena->diag, pairs_file_damaged, path);
}

static bool read_text(tl_arena *arena, const char *path, tl_bytes *text) {
    int descriptor = tl_os_open_without_waiting(path);
    if (descriptor < 0) return tl_fail_errno(arena->diag, "read", path);
    tl_stream *stream = tl_stream_of_descriptor(arena, path, descriptor);
    bool ok = stream && tl_stream_read_all(stream, arena, LARGEST_FILE, text);
    tl_os_close(descriptor);
    return ok;
}

bool tl_read_pairs_file(tl_arena *arena, const char *folder, tl_pairs_file *file, bool *found) {
    const char *path = tl_format(arena, "%s/" TL_PAIRS_FILE, folder);
    tl_bytes text = {0};
    *found = false;
    if (!path) return false;
    tl_file_info info = tl_os_path_info(path);
    if (info.kind != TL_FILE_REGULAR || info.size > LARGEST_FILE) return true;
    if (!read_text(arena, path, &text)) return false;
    json_t *root = tl_parse_json(arena->diag, text);
    const char *format = json_string_value(json_object_get(root, "format"));
    // One that no longer parses is still ours if it says so.
    *found = root ? format && strcmp(format, TL_PAIRS_FORMAT) == 0
                  : strstr((const char *)text.data, TL_PAIRS_FORMAT) != NULL;
    bool ok = tl_ok(arena->diag) && (!*found || read_members(arena, path, root, file));
    json_decref(root);
    return ok;
}
