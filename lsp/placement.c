#include "lsp/placement.h"

#include "analyzer/line_tracking.h"
#include "base/encoding.h"
#include "base/os/strings.h"
#include "base/text.h"
#include "lsp/uri.h"

#include <ctype.h>

// Many projects have a Program.cs. One that shares less of its text with the recorded file is another file.
static const double LEAST_LIKENESS = 1.0 / 3;

typedef struct {
    tl_placement placement;
    size_t shared_folders; // At the end of its path and the recorded one.
    double likeness;
} working_copy;

typedef struct {
    tl_placer *placer;
    const char *recorded_path;
    const tl_string_array *built_lines; // NULL when they are not known.
    working_copy best;
} copy_search;

void tl_forget_placements(tl_placer *placer) {
    tl_arena_free(&placer->arena);
    placer->recorded_paths = (tl_intern_table){0};
    memset(&placer->placements, 0, sizeof placer->placements);
}

void tl_set_workspace(tl_placer *placer, const tl_string_array *folders) {
    tl_forget_placements(placer);
    tl_arena_free(&placer->listing_arena);
    placer->workspace = (tl_places){.arena = &placer->listing_arena, .root = "", .sources.roots = *folders};
}

bool tl_same_file_name(const char *a, const char *b) {
    return tl_compare_any_case(tl_base_name(a), tl_base_name(b)) == 0;
}

static int normalised(char character) {
    return character == '\\' ? '/' : tolower((unsigned char)character);
}

// A path that was recorded on Windows may differ in case and in its separators.
static size_t count_shared_folders(const char *a, const char *b) {
    size_t i = strlen(a), j = strlen(b), separators = 0;
    while (i && j && normalised(a[--i]) == normalised(b[--j])) separators += normalised(a[i]) == '/';
    return separators;
}

static bool has_letter(const char *line) {
    while (*line && !isalpha((unsigned char)*line)) line++;
    return *line != '\0';
}

// Braces and empty lines are alike in all files, so they do not count.
static double measure_likeness(const tl_string_array *built_lines, const uint32_t *matches) {
    size_t lines = 0, kept = 0;
    for (size_t i = 0; i < built_lines->count; i++) {
        if (!has_letter(built_lines->items[i])) continue;
        lines++;
        kept += matches[i] != TL_NONE;
    }
    return lines ? (double)kept / (double)lines : 0;
}

static bool is_better(const working_copy *a, const working_copy *b) {
    if (!b->placement.uri) return true;
    return a->shared_folders != b->shared_folders ? a->shared_folders > b->shared_folders
                                                  : a->likeness > b->likeness;
}

static bool consider(copy_search *search, const char *uri, const char *path, const char *text) {
    tl_arena *arena = &search->placer->arena;
    working_copy copy = {.placement.uri = tl_copy_string(arena, uri),
                         .shared_folders = count_shared_folders(path, search->recorded_path)};
    if (!copy.placement.uri || !tl_split_document(arena, text, &copy.placement.lines)) return false;
    if (search->built_lines) {
        if (!(copy.placement.matches = tl_track_lines(arena, search->built_lines, &copy.placement.lines)))
            return false;
        copy.placement.match_count = search->built_lines->count;
        copy.likeness = measure_likeness(search->built_lines, copy.placement.matches);
        if (copy.likeness < LEAST_LIKENESS && strcmp(path, search->recorded_path) != 0) return true;
    }
    if (is_better(&copy, &search->best)) search->best = copy;
    return true;
}

// A recording in the workspace has a perfect copy of every file, which is not the one to edit.
static bool is_in_a_recording(tl_arena *arena, const char *path) {
    for (const char *at = path; (at = strstr(at, "/sources/")); at++) {
        const char *manifest = tl_format(arena, "%.*s/" TL_MANIFEST_NAME, (int)(at - path), path);
        if (manifest && tl_os_can_read(manifest)) return true;
    }
    return false;
}

static bool is_open(const tl_lsp_documents *documents, const char *path) {
    TL_EACH(const tl_lsp_document, document, &documents->open) {
        if (document->path && strcmp(document->path, path) == 0) return true;
    }
    return false;
}

static bool consider_file(copy_search *search, const char *path) {
    tl_arena *arena = &search->placer->arena;
    tl_candidate file = {.path = path};
    tl_bytes bytes;
    if (is_open(search->placer->documents, path) || is_in_a_recording(arena, path) ||
        !tl_open_candidate(&(tl_places){.arena = arena}, &file))
        return tl_ok(arena->diag);
    if (!tl_decode_text_file(arena, file.bytes, &bytes)) return false;
    const char *uri = tl_uri_of_path(arena, path), *text = tl_copy(arena, bytes.data, bytes.size);
    return uri && text && consider(search, uri, path, text);
}

static bool consider_documents(copy_search *search, const char *name) {
    TL_EACH(const tl_lsp_document, document, &search->placer->documents->open) {
        if (!document->path || !tl_same_file_name(document->path, name) ||
            is_in_a_recording(&search->placer->arena, document->path))
            continue;
        if (!consider(search, document->uri, document->path, document->text)) return false;
    }
    return true;
}

static bool consider_workspace(copy_search *search, const char *name) {
    tl_places *workspace = &search->placer->workspace;
    tl_candidate_array files = {0};
    bool ok = tl_candidates_in_tree(workspace, &workspace->sources, name, &files);
    for (size_t i = 0; ok && i < files.count; i++) ok = consider_file(search, files.items[i].path);
    TL_RELEASE(workspace->arena, &files);
    return ok;
}

static const tl_placement *find_placement(tl_placer *placer, tl_symbol_store *symbols,
                                          const char *recorded_path) {
    const tl_source *source = tl_find_source(symbols, recorded_path);
    tl_placement *placement = TL_NEW(&placer->arena, tl_placement, 1);
    if (!source || !placement) return NULL;
    bool is_as_built = source->status == TL_SOURCE_VERIFIED || source->status == TL_SOURCE_UNCHECKED;
    copy_search search = {placer, recorded_path, .built_lines = is_as_built ? &source->lines : NULL};
    const char *name = tl_base_name(recorded_path);
    if (!consider_documents(&search, name) || !consider_workspace(&search, name)) return NULL;
    *placement = search.best.placement;
    return placement;
}

const tl_placement *tl_place_file(tl_placer *placer, tl_symbol_store *symbols, const char *recorded_path) {
    uint32_t index = tl_intern_find(&placer->recorded_paths, recorded_path, strlen(recorded_path));
    if (index != TL_NONE) return placer->placements.items[index];
    const tl_placement *placement = find_placement(placer, symbols, recorded_path);
    bool ok = placement && TL_RESERVE(&placer->arena, &placer->placements, 1) &&
              tl_intern_string(&placer->arena, &placer->recorded_paths, recorded_path) != TL_NONE;
    return ok && TL_PUSH(&placer->arena, &placer->placements, placement) ? placement : NULL;
}

uint32_t tl_place_line_roughly(const tl_placement *placement, uint32_t line) {
    if (!placement->matches) return line ? line - 1 : 0;
    uint32_t above = (uint32_t)TL_MIN(line, placement->match_count);
    while (above && tl_place_line(placement, above) == TL_NONE) above--;
    return above ? tl_place_line(placement, above) + (above != line) : 0;
}
