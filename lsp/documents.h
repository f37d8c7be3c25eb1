// The texts that the editor has open, which may differ from their files.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

typedef struct {
    tl_arena arena;
    const char *uri;
    const char *path; // NULL when it is no file.
    const char *text;
} tl_lsp_document;

// Set `arena`.
typedef struct {
    tl_arena *arena;
    TL_ARRAY(tl_lsp_document) open;
} tl_lsp_documents;

// As the protocol counts: from 0, and in UTF-16 units.
typedef struct {
    uint32_t line, character;
} tl_lsp_position;

// NULL if it is not open. It is valid until a document changes.
const tl_lsp_document *tl_find_document(const tl_lsp_documents *documents, const char *uri);
// Opens the document if need be. The strings may be the document's own.
bool tl_set_document(tl_lsp_documents *documents, const char *uri, const char *text);
void tl_close_document(tl_lsp_documents *documents, const char *uri);
void tl_close_documents(tl_lsp_documents *documents);

// The text with the part from `start` up to `end` replaced. NULL when there is no memory.
const char *tl_replace_range(tl_arena *arena, const char *text, tl_lsp_position start, tl_lsp_position end,
                             const char *replacement);
// Without their ends, and without a byte order mark.
bool tl_split_document(tl_arena *arena, const char *text, tl_string_array *lines);
uint32_t tl_utf16_length(const char *line);
