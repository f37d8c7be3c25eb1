#include "readers/input/inputs.h"

#include "base/text.h"
#include "readers/input/archive.h"
#include "readers/input/decompress.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// A compressed capture in a compressed tar in a zip is four deep. The limit also bounds the recursion.
enum {
    MOST_CONTAINERS = 5,
    MOST_CAPTURES = 5000,
    COST_OF_OPENING = 16 << 10 // Counted as so many unpacked bytes, which bounds the number of tiny members.
};

typedef struct {
    tl_diag *diag;
    tl_input_visitor visit;
    void *context;
    size_t captures;
    char refusal[TL_MESSAGE_SIZE]; // Why the likeliest file was no use.
} input_search;

typedef struct {
    input_search *search;
    const char *member;
    bool in_archive;
    unsigned containers;
} input_place;

static bool visit_stream(input_place place, tl_stream *stream);

static bool is_manifest(const char *path) {
    return strcmp(tl_base_name(path), TL_MANIFEST_NAME) == 0;
}

static bool visit_archive_member(void *context, const char *path, tl_stream *member) {
    input_place place = *(input_place *)context;
    if (tl_starts_with(tl_base_name(path), "._")) return true; // macOS keeps attributes in such twins.
    place.member = path;
    place.in_archive = true;
    return visit_stream(place, member);
}

static bool visit_compressed(input_place place, tl_stream *compressed, tl_codec codec) {
    tl_arena scratch = tl_arena_new(place.search->diag);
    tl_stream *stream = tl_decompress_begin(&scratch, compressed, codec);
    bool ok = stream && visit_stream(place, stream);
    if (stream) tl_decompress_end(stream);
    tl_arena_free(&scratch);
    return ok;
}

static bool visit_content(input_place place, tl_stream *stream, tl_sniffed sniffed) {
    input_search *search = place.search;
    tl_recording_notes notes = {0};
    bool has_notes = place.member && is_manifest(place.member);
    if (has_notes && !tl_check_manifest(search->diag, stream, &notes)) return false;
    if (sniffed.kind != TL_INPUT_OTHER && search->captures == MOST_CAPTURES)
        return tl_fail(search->diag, TL_ERROR_LIMIT_EXCEEDED,
                       "%s comes after %d other captures, too many to analyse together. Give fewer.",
                       stream->name, MOST_CAPTURES);
    if (sniffed.kind != TL_INPUT_OTHER)
        search->captures++;
    else if (!search->refusal[0] && stream->problem[0])
        snprintf(search->refusal, sizeof search->refusal, "%s cannot be read: %s. Copy it again.",
                 stream->name, stream->problem);
    else if (!search->refusal[0] && (!place.member || sniffed.is_foreign_capture))
        snprintf(search->refusal, sizeof search->refusal, "%s %s", stream->name, sniffed.refusal);
    if (place.member && sniffed.is_foreign_capture)
        tl_warn(search->diag, "FILE_SKIPPED", "%s %s", stream->name, sniffed.refusal);
    stream->shows_progress = true;
    return search->visit(search->context, &(tl_input){sniffed.kind, stream, place.member, place.in_archive,
                                                      has_notes ? &notes : NULL});
}

static bool visit_stream(input_place place, tl_stream *stream) {
    tl_diag *diag = place.search->diag;
    size_t available = tl_stream_fill(stream, TL_SNIFF_SIZE);
    if (!tl_count_unpacked(stream->position, COST_OF_OPENING)) return false;
    tl_sniffed sniffed = tl_sniff((tl_bytes){stream->at, TL_MIN(available, TL_SNIFF_SIZE)});
    bool ok = false;
    if (sniffed.kind <= TL_INPUT_OTHER)
        ok = visit_content(place, stream, sniffed);
    else if (++place.containers > MOST_CONTAINERS)
        tl_fail(diag, TL_ERROR_LIMIT_EXCEEDED, "%s is packed more than %d times over. Unpack it first.",
                stream->name, MOST_CONTAINERS);
    else if (sniffed.kind == TL_INPUT_ARCHIVE)
        ok = tl_visit_archive(stream, visit_archive_member, &place);
    else
        ok = visit_compressed(place, stream, sniffed.kind == TL_INPUT_ZSTD ? TL_CODEC_ZSTD : TL_CODEC_GZIP);
    if (!ok) return false;
    // A checksum comes after the last byte, so look past it.
    if (sniffed.kind != TL_INPUT_OTHER) tl_stream_fill(stream, (size_t)(stream->end - stream->at) + 1);
    if (stream->position->failure) return false;
    if (!stream->problem[0]) return true;
    return tl_damage(diag, "DAMAGED_CONTAINER", "%s: %s, so results may be incomplete or wrong.",
                     stream->name, stream->problem);
}

static bool visit_descriptor(input_place place, const char *name, int descriptor) {
    tl_arena scratch = tl_arena_new(place.search->diag);
    tl_stream *stream = tl_stream_of_descriptor(&scratch, name, descriptor);
    bool ok = stream && visit_stream(place, stream);
    if (stream && !tl_check_unpacking(place.search->diag, stream)) ok = false;
    tl_arena_free(&scratch);
    return ok;
}

static bool visit_file(input_place place, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return tl_fail_errno(place.search->diag, "read", path);
    bool ok = visit_descriptor(place, path, descriptor);
    close(descriptor);
    return ok;
}

// The manifest comes first, because it says whether the rest can be read.
static int compare_paths(const void *left, const void *right) {
    const char *a = *(const char *const *)left, *b = *(const char *const *)right;
    return is_manifest(a) != is_manifest(b) ? is_manifest(b) - is_manifest(a) : tl_compare_natural(a, b);
}

bool tl_list_folder(tl_arena *arena, const char *folder, unsigned type, tl_string_array *paths) {
    DIR *directory = opendir(folder);
    if (!directory) return tl_fail_errno(arena->diag, "read", folder);
    bool ok = true;
    for (const struct dirent *entry; ok && (entry = readdir(directory));) {
        if (entry->d_name[0] == '.') continue;
        const char *path =
            tl_format(arena, "%s%s%s", folder, tl_ends_with(folder, "/") ? "" : "/", entry->d_name);
        struct stat status;
        ok = path &&
             (stat(path, &status) != 0 || (status.st_mode & S_IFMT) != type || TL_PUSH(arena, paths, path));
    }
    closedir(directory);
    TL_SORT(paths, compare_paths);
    return ok;
}

static bool visit_directory(input_place place, const char *folder) {
    tl_arena scratch = tl_arena_new(place.search->diag);
    tl_string_array paths = {0};
    bool ok = tl_list_folder(&scratch, folder, S_IFREG, &paths);
    for (size_t i = 0; ok && i < paths.count; i++) {
        place.member = strrchr(paths.items[i], '/') + 1;
        ok = visit_file(place, paths.items[i]);
    }
    tl_arena_free(&scratch);
    return ok;
}

static bool visit_path(input_place place, const char *path) {
    struct stat status;
    if (strcmp(path, "-") != 0)
        return stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? visit_directory(place, path)
                                                                   : visit_file(place, path);
    if (isatty(STDIN_FILENO))
        return tl_fail(place.search->diag, TL_ERROR_USAGE,
                       "\"-\" reads a capture from a pipe, but standard input is a terminal.");
    return visit_descriptor(place, "standard input", STDIN_FILENO);
}

bool tl_visit_inputs(tl_diag *diag, const char *path, tl_input_visitor visit, void *context) {
    input_search search = {.diag = diag, .visit = visit, .context = context};
    if (!visit_path((input_place){.search = &search}, path)) return false;
    if (search.captures) return tl_ok(diag);
    if (search.refusal[0]) return tl_fail(diag, TL_ERROR_UNSUPPORTED_FORMAT, "%s", search.refusal);
    return tl_fail(
        diag, TL_ERROR_NO_DATA,
        "%s holds no .nettrace or .gcdump capture. Give the file, or the folder that directly holds it.",
        path);
}
