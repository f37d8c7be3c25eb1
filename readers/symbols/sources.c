#include "base/encoding.h"
#include "base/text.h"
#include "readers/symbols/formats/checksum.h"
#include "readers/symbols/formats/pdb.h"
#include "readers/symbols/store_state.h"

#include <ctype.h>

enum {
    LARGEST_SOURCE = 64 << 20
};

typedef struct {
    tl_places *places;
    const tl_document *document;
    const char *path; // The document's, confined.
    tl_candidate_array candidates;
    tl_source *source;
    size_t doubtful_rank; // Of the unverified file that `source` holds.
} source_search;

// How many of the paths' last characters agree.
static size_t common_ending(const char *a, const char *b) {
    size_t i = strlen(a), j = strlen(b), count = 0;
    for (; i && j && tolower((unsigned char)a[--i]) == tolower((unsigned char)b[--j]);) count++;
    return count;
}

// Of the files that do not check out, prefer one that may be shown, then the closest path.
static void keep_doubtful(source_search *search, const tl_candidate *file) {
    size_t rank = (file->named_by_user ? SIZE_MAX / 2 : 1) + common_ending(file->path, search->path);
    bool has_checksum = tl_is_known_checksum(search->document->checksum);
    if (rank <= search->doubtful_rank || (!has_checksum && !file->named_by_user)) return;
    search->doubtful_rank = rank;
    search->source->status = has_checksum ? TL_SOURCE_EDITED : TL_SOURCE_UNCHECKED;
    search->source->local_path = file->in_archive ? NULL : file->path;
    search->source->file = file->named_by_user ? file->bytes : (tl_bytes){0};
}

// A file that was only saved in another encoding has the same lines.
static bool is_compiled_text(const source_search *search, tl_bytes file) {
    tl_bytes checksum = search->document->checksum, text;
    if (tl_has_checksum(file, checksum)) return true;
    tl_arena scratch = tl_arena_new(search->places->arena->diag);
    bool is_same = tl_decode_text_file(&scratch, file, &text) && text.data != file.data &&
                   tl_has_checksum(text, checksum);
    tl_arena_free(&scratch);
    return is_same;
}

// Goes through the candidates gathered so far, and tells whether one is the file that was compiled.
static bool try_candidates(source_search *search) {
    TL_EACH(tl_candidate, file, &search->candidates) {
        if (!tl_open_candidate(search->places, file)) continue;
        if (file->bytes.size > LARGEST_SOURCE) {
            if (search->source->status == TL_SOURCE_MISSING) search->source->status = TL_SOURCE_TOO_LARGE;
            continue;
        }
        if (!is_compiled_text(search, file->bytes)) {
            keep_doubtful(search, file);
            continue;
        }
        search->source->status = TL_SOURCE_VERIFIED;
        search->source->local_path = file->in_archive ? NULL : file->path;
        search->source->file = file->bytes;
        return true;
    }
    search->candidates.count = 0;
    return false;
}

// Tries every ending of the document's path in each folder, the longest first.
static bool try_folders(source_search *search, const tl_string_array *folders, const char *subfolder,
                        bool named_by_user) {
    for (const char *ending = search->path; *ending; ending += *ending == '/') {
        TL_EACH(const char *const, folder, folders) {
            const char *path = tl_format(search->places->arena, "%s/%s%s", *folder, subfolder, ending);
            if (!tl_candidate_at(search->places, path, named_by_user, &search->candidates)) return false;
        }
        ending += strcspn(ending, "/");
    }
    return try_candidates(search);
}

static bool try_tree(source_search *search, tl_file_tree *tree) {
    return tl_candidates_in_tree(search->places, tree, tl_base_name(search->path), &search->candidates) &&
           try_candidates(search);
}

static bool try_recorded_path(source_search *search) {
    const char *path = search->document->path;
    return tl_is_known_checksum(search->document->checksum) &&
           tl_candidate_as_recorded(search->places, path, tl_base_name(path), &search->candidates) &&
           try_candidates(search);
}

static bool try_recording(source_search *search) {
    static const char *const subfolders[] = {"sources/", "", "src/", "symbols/"};
    if (!tl_is_known_checksum(search->document->checksum)) return false;
    if (tl_candidates_in_archives(search->places, tl_base_name(search->path), &search->candidates) &&
        try_candidates(search))
        return true;
    for (size_t i = 0; i < TL_COUNT_OF(subfolders); i++)
        if (try_folders(search, &search->places->capture_folders, subfolders[i], false)) return true;
    return false;
}

static bool try_embedded(source_search *search) {
    tl_candidate file = {.path = search->path, .in_archive = true};
    return tl_embedded_source(search->places->arena, search->document, &file.bytes) &&
           TL_PUSH(search->places->arena, &search->candidates, file) && try_candidates(search);
}

// Any file with the checksum will do for the text. The user's working copy, under --source or at the recorded
// path, is the one to open in an editor even when it was edited.
bool tl_search_source(tl_places *places, const tl_document *document, tl_source *source) {
    *source = (tl_source){.language = document->language};
    source_search search = {.places = places, .document = document, .source = source};
    if (!(search.path = tl_confined_path(places->arena, document->path))) return false;
    if (try_folders(&search, &places->sources.roots, "", true) || try_tree(&search, &places->sources))
        return true;
    const char *working_copy = source->local_path;
    bool verified = try_recorded_path(&search);
    if (!verified && !working_copy) working_copy = source->local_path;
    verified =
        verified || try_recording(&search) || try_embedded(&search) || try_tree(&search, &places->symbols);
    if (verified && working_copy) source->local_path = working_copy;
    if (source->status == TL_SOURCE_TOO_LARGE)
        TL_WARN(places->arena->diag, file_too_large, document->path, LARGEST_SOURCE);
    source->local_is_edited = verified ? working_copy != NULL : source->status == TL_SOURCE_EDITED;
    return tl_ok(places->arena->diag);
}

// The length of the line end at `at`, or 0. C# also ends lines at NEL, LS and PS.
static size_t line_end_at(const char *at, tl_language language) {
    if (at[0] == '\r') return at[1] == '\n' ? 2 : language == TL_LANGUAGE_CSHARP;
    if (at[0] == '\n') return 1;
    if (language != TL_LANGUAGE_CSHARP || (unsigned char)at[0] < 0x80) return 0;
    if (tl_starts_with(at, "\xc2\x85")) return 2;
    return tl_starts_with(at, "\xe2\x80\xa8") || tl_starts_with(at, "\xe2\x80\xa9") ? 3 : 0;
}

static bool split_lines(tl_arena *arena, tl_source *source) {
    tl_bytes file = source->file;
    if (!file.size) return true;
    char *text = tl_decode_text_file(arena, file, &file) ? tl_copy(arena, file.data, file.size) : NULL;
    if (!text) return false;
    const char *end = text + file.size;
    while (text < end) {
        if (!TL_PUSH(arena, &source->lines, text)) return false;
        size_t ending = 0;
        while (text < end && !(ending = line_end_at(text, source->language))) text++;
        *text = '\0';
        text += ending;
    }
    return true;
}

static void warn_of_edit(tl_diag *diag, const char *path, const tl_source *source) {
    const char *name = source->local_path ? source->local_path : path;
    if (source->status == TL_SOURCE_VERIFIED)
        TL_WARN(diag, source_edited_original_found, name);
    else if (source->file.size)
        TL_WARN(diag, source_edited, name);
    else
        TL_WARN(diag, source_edited_not_shown, name);
}

// A path that no PDB gave, as from a pprof file, has no checksum: only --source can supply its text.
static const tl_source *find_unchecked_source(tl_symbol_store *store, const char *path) {
    tl_source *source = TL_NEW(store->arena, tl_source, 1);
    return source && tl_search_source(&store->places, &(tl_document){.path = path}, source) &&
                   split_lines(store->arena, source)
               ? source
               : NULL;
}

const tl_source *tl_find_source(tl_symbol_store *store, const char *path) {
    static const tl_source unknown = {.status = TL_SOURCE_MISSING};
    uint32_t index = tl_intern_find(&store->document_paths, path, strlen(path));
    if (index == TL_NONE) return find_unchecked_source(store, path);
    tl_stored_document *stored = &store->documents.items[index];
    if (stored->ambiguous) {
        TL_WARN(store->arena->diag, source_differs, path);
        return &unknown;
    }
    if (stored->source) return stored->source;
    tl_source *source = TL_NEW(store->arena, tl_source, 1);
    if (!source || !tl_search_source(&store->places, stored->document, source) ||
        !split_lines(store->arena, source))
        return NULL;
    source->url = tl_source_link_url(store->arena, stored->symbols, path);
    if (source->local_is_edited) warn_of_edit(store->arena->diag, path, source);
    return tl_ok(store->arena->diag) ? (stored->source = source) : NULL;
}
