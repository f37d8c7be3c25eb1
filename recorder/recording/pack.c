#include "recorder/recording/pack.h"

#include "base/text.h"
#include "readers/input/inputs.h"
#include "readers/input/manifest.h"

#include <archive.h>
#include <archive_entry.h>
#include <dirent.h>
#include <fcntl.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    COPY_SIZE = 256 << 10
};

// `inner` is "" or ends with a slash. Hidden files at the top are unfinished ones.
static bool list_folder(tl_arena *arena, const char *folder, const char *inner, tl_string_array *folders,
                        tl_string_array *files) {
    const char *path = tl_format(arena, "%s/%s", folder, inner);
    DIR *directory = path ? opendir(path) : NULL;
    if (!directory) return tl_fail_errno(arena->diag, "read", path ? path : folder);
    for (const struct dirent *entry; tl_ok(arena->diag) && (entry = readdir(directory));) {
        const char *name = entry->d_name;
        struct stat status;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || (name[0] == '.' && !*inner) ||
            fstatat(dirfd(directory), name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        const char *member = tl_format(arena, "%s%s%s", inner, name, S_ISDIR(status.st_mode) ? "/" : "");
        tl_string_array *list = S_ISDIR(status.st_mode) ? folders : S_ISREG(status.st_mode) ? files : NULL;
        if (!list) TL_WARN(arena->diag, special_file_not_packed, path, name);
        if (list && member) (void)TL_PUSH(arena, list, member);
    }
    closedir(directory);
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
    struct stat status;
    if (stat(folder, &status) != 0) return tl_fail_errno(arena->diag, "read", folder);
    if (!S_ISDIR(status.st_mode)) return TL_FAIL(arena->diag, pack_needs_folder, folder);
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
    struct stat status;
    if (fstat(descriptor, &status) != 0) return tl_fail_errno(diag, "read", path);
    archive_entry_clear(pack->entry);
    archive_entry_copy_pathname(pack->entry, member);
    archive_entry_set_mode(pack->entry, AE_IFREG | 0600);
    archive_entry_set_size(pack->entry, status.st_size);
    if (archive_write_header(pack->archive, pack->entry) < ARCHIVE_WARN)
        return tl_fail(diag, TL_ERROR_IO_ERROR, "cannot pack %s: %s.", path,
                       archive_error_string(pack->archive));
    for (off_t done = 0; done < status.st_size && tl_ok(diag);) {
        ssize_t size = read(descriptor, pack->buffer, (size_t)TL_MIN(status.st_size - done, COPY_SIZE));
        if (size < 0) return tl_fail_errno(diag, "read", path);
        if (size == 0)
            return tl_fail(diag, TL_ERROR_IO_ERROR, "%s shrank while it was packed. Try again.", path);
        archive_write_data(pack->archive, pack->buffer, (size_t)size);
        done += size;
        tl_progress(diag, "Packing", (uint64_t)done, (uint64_t)status.st_size);
    }
    return tl_ok(diag);
}

static bool add_members(const packer *pack, const char *folder, const tl_string_array *files) {
    char *resolved = realpath(folder, NULL);
    const char *top =
        tl_copy_string(pack->arena, resolved && resolved[1] ? tl_base_name(resolved) : "recording");
    free(resolved);
    TL_EACH(const char *const, file, files) {
        const char *path = tl_format(pack->arena, "%s/%s", folder, *file);
        const char *member = path && top ? tl_format(pack->arena, "%s/%s", top, *file) : NULL;
        if (!member) return false;
        int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (descriptor < 0) return tl_fail_errno(pack->arena->diag, "read", path);
        bool ok = copy_member(pack, path, descriptor, member);
        close(descriptor);
        if (!ok) return false;
    }
    return true;
}

bool tl_write_pack(tl_output *out, const char *folder, const tl_string_array *files) {
    packer pack = {out->arena, archive_write_new(), archive_entry_new(),
                   TL_NEW(out->arena, uint8_t, COPY_SIZE)};
    // libarchive takes names to be in the thread's locale.
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0), previous = uselocale(utf8);
    bool ready = pack.archive && pack.entry && pack.buffer &&
                 archive_write_set_format_pax_restricted(pack.archive) == ARCHIVE_OK &&
                 archive_write_open(pack.archive, out, NULL, emit, NULL) == ARCHIVE_OK;
    bool ok = ready ? add_members(&pack, folder, files) : tl_out_of_memory(out->arena->diag);
    archive_write_free(pack.archive);
    archive_entry_free(pack.entry);
    uselocale(previous);
    if (utf8) freelocale(utf8);
    return ok;
}
