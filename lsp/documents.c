#include "lsp/documents.h"

#include "base/text.h"
#include "lsp/uri.h"

const tl_lsp_document *tl_find_document(const tl_lsp_documents *documents, const char *uri) {
    TL_EACH(const tl_lsp_document, document, &documents->open) {
        if (strcmp(document->uri, uri) == 0) return document;
    }
    return NULL;
}

void tl_close_document(tl_lsp_documents *documents, const char *uri) {
    const tl_lsp_document *found = tl_find_document(documents, uri);
    if (!found) return;
    tl_lsp_document *document = &documents->open.items[found - documents->open.items];
    tl_arena_free(&document->arena);
    *document = documents->open.items[--documents->open.count];
}

bool tl_set_document(tl_lsp_documents *documents, const char *uri, const char *text) {
    tl_lsp_document document = {.arena = tl_arena_new(documents->arena->diag)};
    document.uri = tl_copy_string(&document.arena, uri);
    document.path = tl_path_of_uri(&document.arena, uri);
    document.text = tl_copy_string(&document.arena, text);
    tl_close_document(documents, uri);
    if (tl_ok(document.arena.diag) && TL_PUSH(documents->arena, &documents->open, document)) return true;
    tl_arena_free(&document.arena);
    return false;
}

void tl_close_documents(tl_lsp_documents *documents) {
    TL_EACH(tl_lsp_document, document, &documents->open) tl_arena_free(&document->arena);
    documents->open.count = 0;
}

static const char *next_line(const char *line) {
    line += strcspn(line, "\r\n");
    return line + (tl_starts_with(line, "\r\n") ? 2 : *line != '\0');
}

static uint32_t skip_character(const char **text) {
    return tl_utf8_next(text) > 0xffff ? 2 : 1;
}

// A position beyond its line's end is that end, as the protocol has it.
static const char *find_position(const char *text, tl_lsp_position position) {
    for (uint32_t line = 0; *text && line < position.line; line++) text = next_line(text);
    for (uint32_t units = 0; units < position.character && !strchr("\r\n", *text);)
        units += skip_character(&text);
    return text;
}

const char *tl_replace_range(tl_arena *arena, const char *text, tl_lsp_position start, tl_lsp_position end,
                             const char *replacement) {
    const char *first = find_position(text, start), *rest = find_position(text, end);
    return tl_format(arena, "%.*s%s%s", (int)(first - text), text, replacement, TL_MAX(first, rest));
}

bool tl_split_document(tl_arena *arena, const char *text, tl_string_array *lines) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    *lines = (tl_string_array){0};
    if (tl_starts_with(text, byte_order_mark)) text += strlen(byte_order_mark);
    for (; *text; text = next_line(text)) {
        const char *line = tl_copy(arena, text, strcspn(text, "\r\n"));
        if (!line || !TL_PUSH(arena, lines, line)) return false;
    }
    return true;
}

uint32_t tl_utf16_length(const char *line) {
    uint32_t units = 0;
    while (*line) units += skip_character(&line);
    return units;
}
