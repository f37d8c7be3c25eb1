#include "base/text.h"
#include "writers/html/sections/sections.h"

enum {
    MOST_SOURCE_BYTES = 2000000
};

static const char *note_on(const tl_source *source, bool fits) {
    if (source->status == TL_SOURCE_MISSING)
        return "The source was not found. Point --source at the folder that holds it.";
    if (source->status == TL_SOURCE_TOO_LARGE)
        return "The file is too large to read, so its text is left out.";
    if (source->status == TL_SOURCE_EDITED)
        return "The file was edited after the build, so its text is left out. Give that build's sources with "
               "--source.";
    if (source->status == TL_SOURCE_UNCHECKED)
        return "The PDB has no checksum for this file, so its text is left out. tracelift lines shows it.";
    return fits ? NULL : "The text is left out to keep the page small. tracelift lines shows it.";
}

// Only text that matches the PDB's checksum goes in. Pages get shared, and a PDB can name any file.
static bool join_lines(tl_arena *arena, const tl_source *source, size_t most, tl_text *text) {
    text->count = 0;
    if (source->status != TL_SOURCE_VERIFIED) return true;
    TL_EACH(const char *const, line, &source->lines) {
        if (text->count > most) break;
        if (!tl_text_add_string(arena, text, *line) || !tl_text_add_string(arena, text, "\n")) return false;
    }
    return true;
}

bool tl_page_add_sources(tl_page *page, tl_source_finder find, void *context) {
    // These come last, so that files with heat or leaks get the room first.
    TL_EACH(const tl_function, function, &page->functions.functions) {
        if (function->file && tl_intern_string(page->arena, &page->files, function->file) == TL_NONE)
            return false;
    }
    tl_json *json = &page->json;
    tl_text text = {0};
    size_t room = MOST_SOURCE_BYTES;
    tl_json_begin_array(json, "sources");
    TL_EACH(const tl_interned, file, &page->files.entries) {
        const tl_source *source = find(context, file->bytes);
        if (!source || !join_lines(page->arena, source, room, &text)) return false;
        bool fits = text.count <= room;
        if (fits) room -= text.count;
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "path", file->bytes);
        tl_json_string(json, "text", fits && text.count ? tl_text_string(&text) : NULL);
        tl_json_string(json, "note", note_on(source, fits));
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
    return tl_ok(page->arena->diag);
}
