#include "recorder/recording/pack.h"

#include "base/os/file.h"
#include "base/os/locale.h"
#include "base/text.h"
#include "readers/input/inputs.h"
#include "readers/input/manifest.h"
#include "readers/input/segments.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>

enum {
    COPY_SIZE = 256 << 10
};

// Hidden files are unfinished ones, except among the sources. A saved span covers the same time again.
static bool is_left_out(const char *inner, const char *name, bool is_flight) {
    if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0) return true;
    if (name[0] == '.') return !*inner || tl_ends_with(inner, ".segments/");
    return is_flight && strcmp(name, TL_SAVES_FOLDER) == 0;
}

// `inner` is "" or ends with a slash.
static bool list_folder(tl_arena *arena, const char *folder, const char *inner, tl_string_array *folders,
                        tl_string_array *files) {
    const char *path = tl_format(arena, "%s/%s", folder, inner);
    tl_os_folder *listing = path ? tl_os_open_folder(path) : NULL;
    const char *segments = tl_format(arena, "%s/%s" TL_TRACE_SEGMENTS, folder, inner);
    bool is_flight = segments && tl_os_own_kind(segments) == TL_FILE_FOLDER;
    if (!listing) return tl_fail_errno(arena->diag, "read", path ? path : folder);
    for (const char *name; tl_ok(arena->diag) && (name = tl_os_next_entry(listing));) {
        if (is_left_out(inner, name, is_flight)) continue;
        const char *file = tl_format(arena, "%s%s", path, name);
        tl_file_kind kind = file ? tl_os_own_kind(file) : TL_FILE_MISSING;
        if (kind == TL_FILE_MISSING) continue;
        const char *member = tl_format(arena, "%s%s%s", inner, name, kind == TL_FILE_FOLDER ? "/" : "");
        tl_string_array *list = kind == TL_FILE_FOLDER ? folders : kind == TL_FILE_REGULAR ? files : NULL;
        if (!list) TL_WARN(arena->diag, special_file_not_packed, path, name);
        if (list && member) (void)TL_PUSH(arena, list, member);
    }
    tl_os_close_folder(listing);
    return tl_ok(arena->diag);
}

static int rank(const char *path) {
    return strcmp(path, TL_MANIFEST_NAME) == 0 ? 0 : strchr(path, '/') ? 2 : 1;
}

static int compare_members(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return rank(a) != rank(b) ? rank(a) - rank(b) : tl_compare_natural(a, b);
}

static bool accept_any(void *context, const tl_input *input) {
    (void)context;
    (void)input;
    return true;
}

bool tl_list_recording(tl_arena *arena, const char *folder, tl_string_array *files) {
    tl_file_kind kind = tl_os_path_info(folder).kind;
    if (kind == TL_FILE_MISSING) return tl_fail_errno(arena->diag, "read", folder);
    if (kind != TL_FILE_FOLDER) return TL_FAIL(arena->diag, pack_needs_folder, folder);
    tl_string_array folders = {0};
    if (!tl_visit_inputs(arena->diag, folder, accept_any, NULL) || !TL_PUSH(arena, &folders, ""))
        return false;
    for (size_t i = 0; i < folders.count; i++)
        if (!list_folder(arena, folder, folders.items[i], &folders, files)) return false;
    TL_SORT(files, compare_members);
    return true;
}

static la_ssize_t emit(struct archive *archive, void *out, const void *bytes, size_t size) {
    (void)archive;
    tl_write(out, bytes, size);
    return (la_ssize_t)size;
}

typedef struct {
    tl_arena *arena;
    struct archive *archive;
    struct archive_entry *entry;
    uint8_t *buffer;
} packer;

static bool copy_member(const packer *pack, const char *path, int descriptor, const char *member) {
    tl_diag *diag = pack->arena->diag;
    tl_file_info info = tl_os_file_info(descriptor);
    if (info.kind == TL_FILE_MISSING) return tl_fail_errno(diag, "read", path);
    archive_entry_clear(pack->entry);
    archive_entry_copy_pathname(pack->entry, member);
    archive_entry_set_mode(pack->entry, AE_IFREG | 0600);
    archive_entry_set_size(pack->entry, (int64_t)info.size);
    if (archive_write_header(pack->archive, pack->entry) < ARCHIVE_WARN)
        return tl_fail(diag, TL_ERROR_IO_ERROR, "cannot pack %s: %s.", path,
                       archive_error_string(pack->archive));
    for (uint64_t done = 0; done < info.size && tl_ok(diag);) {
        int64_t size = tl_os_read(descriptor, pack->buffer, (size_t)TL_MIN(info.size - done, COPY_SIZE));
        if (size < 0) return tl_fail_errno(diag, "read", path);
        if (size == 0)
            return tl_fail(diag, TL_ERROR_IO_ERROR, "%s shrank while it was packed. Try again.", path);
        archive_write_data(pack->archive, pack->buffer, (size_t)size);
        done += (uint64_t)size;
        tl_progress(diag, "Packing", done, info.size);
    }
    return tl_ok(diag);
}

static bool add_members(const packer *pack, const char *folder, const tl_string_array *files) {
    char *resolved = tl_os_real_path(folder);
    const char *top = tl_copy_string(pack->arena, resolved && *tl_base_name(resolved) ? tl_base_name(resolved)
                                                                                      : "recording");
    free(resolved);
    TL_EACH(const char *const, file, files) {
        const char *path = tl_format(pack->arena, "%s/%s", folder, *file);
        const char *member = path && top ? tl_format(pack->arena, "%s/%s", top, *file) : NULL;
        if (!member) return false;
        int descriptor = tl_os_open(path);
        if (descriptor < 0 && errno == ENOENT) continue; // A flight recorder has dropped it meanwhile.
        if (descriptor < 0) return tl_fail_errno(pack->arena->diag, "read", path);
        bool ok = copy_member(pack, path, descriptor, member);
        tl_os_close(descriptor);
        if (!ok) return false;
    }
    return true;
}

bool tl_write_pack(tl_output *out, const char *folder, const tl_string_array *files) {
    packer pack = {out->arena, archive_write_new(), archive_entry_new(),
                   TL_NEW(out->arena, uint8_t, COPY_SIZE)};
    // libarchive takes names to be in the thread's locale.
    tl_os_locale *utf8 = tl_os_new_utf8_locale(), *previous = tl_os_use_locale(utf8);
    bool ready = pack.archive && pack.entry && pack.buffer &&
                 archive_write_set_format_pax_restricted(pack.archive) == ARCHIVE_OK &&
                 archive_write_open(pack.archive, out, NULL, emit, NULL) == ARCHIVE_OK;
    bool ok = ready ? add_members(&pack, folder, files) : tl_out_of_memory(out->arena->diag);
    archive_write_free(pack.archive);
    archive_entry_free(pack.entry);
    tl_os_use_locale(previous);
    tl_os_free_locale(utf8);
    return ok;
}
