// Finds the user's working copy of a recorded source file, and where its lines are now.
#pragma once

#include "lsp/documents.h"
#include "readers/symbols/places.h"
#include "readers/symbols/store.h"

typedef struct {
    const char *uri;       // NULL when there is no working copy.
    tl_string_array lines; // As they are now.
    // By recorded line, counting from 0: its index in `lines`, or TL_NONE. Empty when the text that was built
    // is nowhere to be had, so that no line can be placed.
    const uint32_t *matches;
    size_t match_count;
} tl_placement;

// Whether two paths end in the same name. One may have been recorded on Windows, where case does not matter.
bool tl_same_file_name(const char *a, const char *b);

// Set the arenas and `documents`.
typedef struct {
    const tl_lsp_documents *documents;
    tl_arena listing_arena;
    tl_places workspace; // Its sources are the workspace's folders.
    tl_arena arena;      // For the placements.
    tl_intern_table recorded_paths;
    TL_ARRAY(const tl_placement *) placements;
} tl_placer;

// Also forgets which files the folders hold. The strings are borrowed.
void tl_set_workspace(tl_placer *placer, const tl_string_array *folders);
// Call it whenever a document or the recording changes.
void tl_forget_placements(tl_placer *placer);
// NULL on failure.
const tl_placement *tl_place_file(tl_placer *placer, tl_symbol_store *symbols, const char *recorded_path);

// The index of a recorded line, which counts from 1. TL_NONE if it was changed or removed.
static inline uint32_t tl_place_line(const tl_placement *placement, uint32_t line) {
    return line && line <= placement->match_count ? placement->matches[line - 1] : TL_NONE;
}
// The same, but a changed line gives the line after the nearest unchanged one above it.
uint32_t tl_place_line_roughly(const tl_placement *placement, uint32_t line);
