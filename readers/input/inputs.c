#include "readers/input/inputs.h"

#include "base/os/process.h"
#include "base/text.h"
#include "readers/input/archive.h"
#include "readers/input/decompress.h"
#include "readers/input/segments.h"

#include <errno.h>
#include <stdio.h>

// A compressed capture in a compressed tar in a zip is four deep. The limit also bounds the recursion.
enum {
    MOST_CONTAINERS = 5,
    LARGEST_SEGMENT = INT32_MAX,
    MOST_CAPTURES = 5000,      // Besides the snapshots that a manifest lists.
    COST_OF_OPENING = 16 << 10 // Counted as so many unpacked bytes, which bounds the number of tiny members.
};

typedef struct {
    tl_input_search *search;
    const char *member;
    bool in_archive;
    unsigned containers;
} input_place;

// The segments in an archive come in any order, so they wait in memory until its end.
typedef struct {
    input_place place;
    tl_arena scratch;
    tl_intern_table segment_folders;
    TL_ARRAY(tl_segment_array) segments; // Indexed as their folders are.
} archive_visit;

static bool visit_stream(input_place place, tl_stream *stream);

static bool is_manifest(const char *path) {
    return strcmp(tl_base_name(path), TL_MANIFEST_NAME) == 0;
}

void tl_count_capture(tl_input_search *search, bool is_raw) {
    search->captures++;
    search->raw_captures += is_raw;
}

static bool is_passed_over(tl_input_search *search, const char *name, const char *member) {
    if (!search->wants_member || search->wants_member(search->context, name, member)) return false;
    tl_count_capture(search, true);
    return true;
}

// `position` is the archive's, or NULL.
static bool visit_segments(input_place place, tl_arena *scratch, const char *name, tl_segment_array segments,
                           tl_file_position *position) {
    tl_stream *joined = tl_join_segments(scratch, name, segments, position);
    if (!joined) return false;
    bool ok = tl_ok(scratch->diag) && visit_stream(place, joined);
    tl_end_segments(joined);
    return (position || tl_check_unpacking(scratch->diag, joined)) && ok;
}

static bool hold_segment(archive_visit *self, const char *path, tl_stream *member) {
    tl_arena *scratch = &self->scratch;
    uint32_t folder = tl_intern(scratch, &self->segment_folders, path, tl_segment_folder_length(path));
    if (folder == TL_NONE ||
        (folder == self->segments.count && !TL_PUSH(scratch, &self->segments, (tl_segment_array){0})))
        return false;
    tl_segment segment = {.number = tl_segment_number(path)};
    return tl_stream_read_all(member, scratch, LARGEST_SEGMENT, &segment.compressed) &&
           TL_PUSH(scratch, &self->segments.items[folder], segment);
}

static bool visit_archive_member(void *context, const char *path, tl_stream *member) {
    input_place place = ((archive_visit *)context)->place;
    if (tl_segment_folder_length(path)) return hold_segment(context, path, member);
    if (tl_starts_with(tl_base_name(path), "._")) return true; // macOS keeps attributes in such twins.
    if (is_passed_over(place.search, member->name, path)) return tl_ok(place.search->diag);
    place.member = path;
    place.in_archive = true;
    return visit_stream(place, member);
}

static bool visit_archive(input_place place, tl_stream *stream) {
    archive_visit self = {place, .scratch = tl_arena_new(place.search->diag)};
    bool ok = tl_visit_archive(stream, visit_archive_member, &self);
    place.in_archive = true;
    for (uint32_t i = 0; ok && i < self.segments.count; i++) {
        place.member = tl_interned_string(&self.segment_folders, i);
        const char *name = tl_format(&self.scratch, "%s:%s", stream->name, place.member);
        ok = name && visit_segments(place, &self.scratch, name, self.segments.items[i], stream->position);
    }
    tl_arena_free(&self.scratch);
    return ok;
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
    tl_input_search *search = place.search;
    const tl_recording_notes *notes = NULL;
    if (place.member && is_manifest(place.member) &&
        !tl_read_manifest(search->arena ? search->arena : stream->arena, stream, &notes))
        return false;
    if (notes) search->listed_captures += 2 * notes->snapshots; // Each may have a .gcdump beside it.
    if (sniffed.kind != TL_INPUT_OTHER && search->captures >= MOST_CAPTURES + search->listed_captures)
        return tl_fail(search->diag, TL_ERROR_LIMIT_EXCEEDED,
                       "%s comes after %d other captures, too many to analyse together. Give fewer.",
                       stream->name, MOST_CAPTURES);
    if (sniffed.kind != TL_INPUT_OTHER)
        tl_count_capture(search, sniffed.kind != TL_INPUT_PPROF);
    else if (!search->refusal[0] && stream->problem[0])
        snprintf(search->refusal, sizeof search->refusal, "%s cannot be read: %s. Copy it again.",
                 stream->name, stream->problem);
    else if (!search->refusal[0] && (!place.member || sniffed.is_foreign_capture))
        snprintf(search->refusal, sizeof search->refusal, "%s %s", stream->name, sniffed.refusal);
    if (place.member && sniffed.is_foreign_capture)
        TL_WARN(search->diag, foreign_capture_skipped, stream->name, sniffed.refusal);
    stream->shows_progress = true;
    return search->visit(search->context,
                         &(tl_input){sniffed.kind, stream, place.member, place.in_archive, notes});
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
        ok = visit_archive(place, stream);
    else
        ok = visit_compressed(place, stream, sniffed.kind == TL_INPUT_ZSTD ? TL_CODEC_ZSTD : TL_CODEC_GZIP);
    if (!ok) return false;
    // A checksum comes after the last byte, so look past it.
    if (sniffed.kind != TL_INPUT_OTHER) tl_stream_fill(stream, (size_t)(stream->end - stream->at) + 1);
    if (stream->position->failure) return false;
    if (!stream->problem[0]) return true;
    return TL_DAMAGE(diag, container_damaged, stream->name, stream->problem);
}

static bool visit_descriptor(input_place place, const char *name, int descriptor) {
    tl_arena scratch = tl_arena_new(place.search->diag);
    tl_stream *stream = tl_stream_of_descriptor(&scratch, name, descriptor);
    bool ok = stream && visit_stream(place, stream);
    if (stream && !tl_check_unpacking(place.search->diag, stream)) ok = false;
    tl_arena_free(&scratch);
    return ok;
}

static bool visit_segment_folder(input_place place, const char *path) {
    tl_arena scratch = tl_arena_new(place.search->diag);
    tl_segment_array segments = {0};
    bool ok =
        tl_map_segments(&scratch, path, &segments) && visit_segments(place, &scratch, path, segments, NULL);
    tl_arena_free(&scratch);
    return ok;
}

static bool visit_standard_input(input_place place) {
    if (tl_os_is_terminal(TL_STANDARD_INPUT))
        return tl_fail(place.search->diag, TL_ERROR_USAGE,
                       "\"-\" reads a capture from a pipe, but standard input is a terminal.");
    return visit_descriptor(place, "standard input", TL_STANDARD_INPUT);
}

bool tl_search_file(tl_input_search *search, const tl_input_file *file) {
    const char *path = file->path;
    input_place place = {.search = search,
                         .member = file->is_member ? path + tl_os_folder_length(path) : NULL};
    if (strcmp(path, "-") == 0) return visit_standard_input(place);
    if (place.member && is_passed_over(search, path, place.member)) return tl_ok(search->diag);
    if (file->info.kind == TL_FILE_FOLDER) return visit_segment_folder(place, path);
    int descriptor = tl_os_open(path);
    // A folder that is still being recorded to may have lost the file since it was listed.
    if (descriptor < 0) return (place.member && errno == ENOENT) || tl_fail_errno(search->diag, "read", path);
    bool ok = visit_descriptor(place, path, descriptor);
    tl_os_close(descriptor);
    return ok;
}

// The manifest comes first, because it says whether the rest can be read.
static int compare_files(const void *left, const void *right) {
    const char *a = ((const tl_input_file *)left)->path, *b = ((const tl_input_file *)right)->path;
    return is_manifest(a) != is_manifest(b) ? is_manifest(b) - is_manifest(a) : tl_compare_natural(a, b);
}

// Whether it is a folder that counts as a file, whose `info` it then gets.
static bool take_as_segments(tl_arena *scratch, tl_input_file *file) {
    if (file->info.kind != TL_FILE_FOLDER || !tl_is_segment_folder(file->path)) return false;
    file->info = tl_segment_folder_info(scratch, file->path);
    return true;
}

// A folder's files and subfolders in natural order, less the hidden ones.
static bool list_folder(tl_arena *arena, const char *path, tl_input_files *files, tl_input_files *folders) {
    tl_os_folder *folder = tl_os_open_folder(path);
    if (!folder) return tl_fail_errno(arena->diag, "read", path);
    const char *separator = tl_os_folder_length(path) == strlen(path) ? "" : "/";
    for (const char *name; tl_ok(arena->diag) && (name = tl_os_next_entry(folder));) {
        tl_input_file file = {.is_member = true};
        if (name[0] == '.' || !(file.path = tl_format(arena, "%s%s%s", path, separator, name))) continue;
        file.info = tl_os_path_info(file.path);
        if (file.info.kind == TL_FILE_REGULAR || take_as_segments(arena, &file))
            (void)TL_PUSH(arena, files, file);
        else if (file.info.kind == TL_FILE_FOLDER)
            (void)TL_PUSH(arena, folders, file);
    }
    tl_os_close_folder(folder);
    TL_SORT(files, compare_files);
    TL_SORT(folders, compare_files);
    return tl_ok(arena->diag);
}

typedef struct {
    tl_input_search search;
    tl_arena scratch;
    tl_file_visitor visit;
    void *context;
} path_search;

static bool offer_files(path_search *self, const tl_input_files *files) {
    for (size_t i = 0; i < files->count; i++)
        if (!self->visit(self->context, &self->search, files, i)) return false;
    return true;
}

static bool offer_children(path_search *self, const char *path) {
    tl_input_files ignored = {0}, recordings = {0};
    if (!list_folder(&self->scratch, path, &ignored, &recordings)) return false;
    TL_EACH(const tl_input_file, recording, &recordings) {
        tl_input_files files = {0};
        if (!list_folder(&self->scratch, recording->path, &files, &ignored) || !offer_files(self, &files))
            return false;
    }
    return true;
}

// Offers a folder's files, and if it is a recording, those of its child processes.
static bool offer_recording(path_search *self, const char *path, tl_input_files *subfolders) {
    tl_input_files files = {0};
    if (!list_folder(&self->scratch, path, &files, subfolders) || !offer_files(self, &files)) return false;
    if (!files.count || !is_manifest(files.items[0].path)) return true;
    TL_EACH(const tl_input_file, subfolder, subfolders) {
        if (strcmp(tl_base_name(subfolder->path), TL_CHILDREN_FOLDER) == 0)
            return offer_children(self, subfolder->path);
    }
    return true;
}

// A folder without captures of its own may be a folder of recordings.
static bool offer_folder(path_search *self, const char *path) {
    tl_input_files subfolders = {0};
    if (!offer_recording(self, path, &subfolders)) return false;
    if (self->search.raw_captures) return true;
    TL_EACH(const tl_input_file, subfolder, &subfolders) {
        if (tl_os_can_read(subfolder->path) && !offer_recording(self, subfolder->path, &(tl_input_files){0}))
            return false;
    }
    return true;
}

static bool require_captures(const tl_input_search *search, const char *path) {
    if (search->captures) return tl_ok(search->diag);
    if (search->refusal[0]) return tl_fail(search->diag, TL_ERROR_UNSUPPORTED_FORMAT, "%s", search->refusal);
    return tl_fail(
        search->diag, TL_ERROR_NO_DATA,
        "%s holds no .nettrace or .gcdump capture. Give the file, or the folder that directly holds it.",
        path);
}

bool tl_search_path(tl_diag *diag, const char *path, tl_file_visitor visit, void *context) {
    path_search self = {
        .search.diag = diag, .scratch = tl_arena_new(diag), .visit = visit, .context = context};
    tl_input_file file = {.path = path, .info.kind = TL_FILE_SPECIAL};
    if (strcmp(path, "-") != 0) file.info = tl_os_path_info(path);
    bool is_folder = file.info.kind == TL_FILE_FOLDER && !take_as_segments(&self.scratch, &file);
    bool ok = is_folder ? offer_folder(&self, path) : offer_files(&self, &(tl_input_files){&file, 1, 1});
    tl_arena_free(&self.scratch);
    return ok && require_captures(&self.search, path);
}

typedef struct {
    tl_input_visitor visit;
    void *context;
} plain_visit;

static bool visit_whole_file(void *context, tl_input_search *search, const tl_input_files *files,
                             size_t index) {
    const plain_visit *plain = context;
    search->visit = plain->visit;
    search->context = plain->context;
    return tl_search_file(search, &files->items[index]);
}

bool tl_visit_inputs(tl_diag *diag, const char *path, tl_input_visitor visit, void *context) {
    return tl_search_path(diag, path, visit_whole_file, &(plain_visit){visit, context});
}

bool tl_is_pipe(const char *path) {
    return strcmp(path, "-") == 0 || tl_os_path_info(path).kind == TL_FILE_SPECIAL;
}

static bool take_notes(void *context, const tl_input *input) {
    *(const tl_recording_notes **)context = input->notes;
    return true;
}

// The user did not ask for this file, so whatever is wrong with it is no concern of theirs.
const tl_recording_notes *tl_notes_in_folder(tl_arena *arena, const char *folder) {
    tl_input_file file = {.path = tl_format(arena, "%s" TL_MANIFEST_NAME, folder), .is_member = true};
    if (!file.path || tl_os_path_info(file.path).kind != TL_FILE_REGULAR) return NULL;
    const tl_recording_notes *notes = NULL;
    tl_diag ignored = {0}, *diag = arena->diag;
    arena->diag = &ignored;
    tl_search_file(
        &(tl_input_search){.diag = &ignored, .arena = arena, .visit = take_notes, .context = &notes}, &file);
    arena->diag = diag;
    if (ignored.error == TL_ERROR_OUT_OF_MEMORY) tl_out_of_memory(diag);
    tl_diag_free(&ignored);
    return notes;
}
