#include "readers/input/archive.h"

#include "base/os/locale.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>

// libarchive unpacks what a zip's folder entry holds, unseen, on its way to the next header.
enum {
    LONGEST_ZIP_GAP = 512 << 10
};

typedef struct {
    tl_stream *stream;
    uint64_t furthest; // The offset that the search for a header may reach.
} archive_source;

static la_ssize_t supply(struct archive *archive, void *context, const void **bytes) {
    (void)archive;
    archive_source *source = context;
    tl_stream *stream = source->stream;
    if (tl_stream_offset(stream) > source->furthest) {
        stream->position->failure = TL_ERROR_LIMIT_EXCEEDED;
        return 0;
    }
    size_t size = tl_stream_fill(stream, 1);
    *bytes = stream->at;
    stream->at += size;
    return (la_ssize_t)size;
}

static bool is_zip(struct archive *archive) {
    return (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
}

static size_t note_problem(tl_stream *stream, struct archive *archive) {
    if (archive_errno(archive) == ENOMEM || errno == ENOMEM)
        stream->position->failure = TL_ERROR_OUT_OF_MEMORY;
    const char *reason = archive_error_string(archive);
    if (!reason) reason = "it ends early";
    return tl_stream_problem(stream, "the archive cannot be read to its end (%.*s)",
                             (int)strcspn(reason, "\n"), reason);
}

// Whole blocks, because archive_read_data() drops what it has gathered when it meets damage.
typedef struct {
    struct archive *archive;
    const void *block;
    size_t left;
} member_source;

static size_t read_member(tl_stream *stream, uint8_t *buffer, size_t capacity) {
    member_source *source = stream->source;
    while (!source->left) {
        la_int64_t offset = 0;
        errno = 0;
        int result = archive_read_data_block(source->archive, &source->block, &source->left, &offset);
        if (result == ARCHIVE_EOF) return 0;
        if (result != ARCHIVE_OK) return note_problem(stream, source->archive);
        if (is_zip(source->archive) && !tl_count_unpacked(stream->position, source->left))
            return source->left = 0;
        if (source->left && (uint64_t)offset != stream->bytes_read)
            return tl_stream_problem(stream, "it is stored with holes");
    }
    size_t size = TL_MIN(capacity, source->left);
    memcpy(buffer, source->block, size);
    source->block = (const uint8_t *)source->block + size;
    source->left -= size;
    return size;
}

static bool visit_member(tl_stream *stream, struct archive *archive, const char *path,
                         tl_member_visitor visit, void *context) {
    tl_arena scratch = tl_arena_new(stream->arena->diag);
    member_source source = {.archive = archive};
    const char *name = tl_format(&scratch, "%s:%s", stream->name, path);
    tl_stream *member = name ? tl_stream_new(&scratch, name, read_member, &source) : NULL;
    if (member) member->position = stream->position;
    bool ok = member && visit(context, path, member);
    // To skip a zip's member, libarchive may have to unpack it, and that would go uncounted.
    if (ok && is_zip(archive)) tl_stream_read(member, NULL, UINT64_MAX);
    tl_arena_free(&scratch);
    return ok;
}

// Windows Explorer uses Deflate64 for files of over 2 GB.
static bool can_unpack(tl_stream *stream, struct archive *archive, struct archive_entry *entry) {
    const char *format = archive_format_name(archive);
    bool encrypted = archive_entry_is_encrypted(entry);
    if (!encrypted && !(format && strstr(format, "deflation-64"))) return true;
    return tl_fail(stream->arena->diag, TL_ERROR_UNSUPPORTED_FORMAT, "%s %s. Unzip it, and give the folder.",
                   stream->name,
                   encrypted ? "has a password" : "uses Deflate64, which tracelift does not read");
}

// libarchive converts names to the thread's locale, and gives none for those that it cannot convert.
static int next_header(struct archive *archive, archive_source *source, struct archive_entry **entry,
                       const char **path, tl_os_locale *utf8) {
    tl_os_locale *previous = tl_os_use_locale(utf8);
    if (*entry && is_zip(archive) && archive_entry_filetype(*entry) != AE_IFREG)
        source->furthest = tl_stream_offset(source->stream) + LONGEST_ZIP_GAP;
    errno = 0;
    int result = archive_read_next_header(archive, entry);
    source->furthest = UINT64_MAX;
    if (result == ARCHIVE_OK || result == ARCHIVE_WARN) *path = archive_entry_pathname(*entry);
    tl_os_use_locale(previous);
    if (errno == ENOMEM && (result != ARCHIVE_OK || !*path)) return ARCHIVE_FATAL;
    return result == ARCHIVE_WARN ? ARCHIVE_OK : result;
}

bool tl_visit_archive(tl_stream *stream, tl_member_visitor visit, void *context) {
    archive_source source = {stream, UINT64_MAX};
    struct archive *archive = archive_read_new();
    if (!archive || archive_read_support_format_tar(archive) != ARCHIVE_OK ||
        archive_read_support_format_zip_streamable(archive) != ARCHIVE_OK ||
        archive_read_set_read_callback(archive, supply) != ARCHIVE_OK ||
        archive_read_set_callback_data(archive, &source) != ARCHIVE_OK) {
        archive_read_free(archive);
        return tl_out_of_memory(stream->arena->diag);
    }
    tl_os_locale *utf8 = tl_os_new_utf8_locale();
    errno = 0;
    int result = archive_read_open1(archive);
    bool ok = true;
    struct archive_entry *entry = NULL;
    const char *path = NULL;
    while (ok && result == ARCHIVE_OK &&
           (result = next_header(archive, &source, &entry, &path, utf8)) == ARCHIVE_OK) {
        if (archive_entry_filetype(entry) == AE_IFREG)
            ok = can_unpack(stream, archive, entry) &&
                 visit_member(stream, archive, path ? path : "unnamed", visit, context) &&
                 !stream->position->failure;
    }
    if (ok && result != ARCHIVE_EOF) note_problem(stream, archive);
    archive_read_free(archive);
    tl_os_free_locale(utf8);
    return ok;
}
