#include "readers/symbols/formats/pdb.h"

#include "base/os/strings.h"
#include "base/text.h"
#include "readers/input/json.h"
#include "readers/symbols/formats/inflate.h"
#include "readers/symbols/formats/metadata.h"

#include <jansson.h>

#define WINDOWS_PDB_SIGNATURE "Microsoft C/C++ "

enum {
    ENTRY_POINT_OFFSET = 20,
    LONGEST_PATH = 4096,
    LINE_LIMIT = 0x20000000,
    HIDDEN_LINE = 0xfeefee
};

// Columns.
enum {
    DOCUMENT_NAME,
    DOCUMENT_ALGORITHM,
    DOCUMENT_CHECKSUM,
    DOCUMENT_LANGUAGE
};
enum {
    METHOD_DOCUMENT,
    METHOD_POINTS
};
enum {
    CUSTOM_PARENT,
    CUSTOM_KIND,
    CUSTOM_VALUE
};

// GUIDs as they are stored: the first three groups are little-endian.
#define GUID_CSHARP "\xf8\x62\x51\x3f\xc6\x07\xd3\x11\x90\x53\x00\xc0\x4f\xa3\x02\xa1"
#define GUID_FSHARP "\xc9\x38\x4f\xab\xe6\xb6\xba\x43\xbe\x3b\x58\x08\x0b\x2c\xcc\xe3"
#define GUID_EMBEDDED_SOURCE "\x1b\x57\x8a\x0e\x26\x69\x6e\x46\xb4\xad\x8a\xb0\x46\x11\xf5\xfe"
#define GUID_SOURCE_LINK "\x56\x05\x11\xcc\x91\xa0\x38\x4d\x9f\xec\x25\xab\x9a\x35\x1a\x6a"

static bool is_guid(const uint8_t *guid, const void *expected) {
    return memcmp(guid, expected, TL_GUID_SIZE) == 0;
}

// A separator, then the parts that it goes between.
static const char *read_document_name(tl_arena *arena, tl_metadata *metadata, tl_bytes blob) {
    char name[LONGEST_PATH];
    size_t length = 0;
    tl_cursor cursor = tl_cursor_from(blob, 0);
    char separator = (char)tl_read_u8(&cursor);
    for (size_t parts = 0; tl_left(&cursor); parts++) {
        tl_bytes part = tl_metadata_blob_at(metadata, tl_read_compressed(&cursor));
        if (parts >= LONGEST_PATH || part.size >= sizeof name - length) return NULL;
        if (parts && separator) name[length++] = separator;
        memcpy(name + length, part.data, part.size);
        length += part.size;
    }
    return cursor.failed ? NULL : tl_copy(arena, name, length);
}

static bool read_documents(tl_arena *arena, tl_metadata *metadata, tl_symbols *symbols) {
    for (tl_row row = {TL_TABLE_DOCUMENT, 1}; row.row <= metadata->tables[row.table].count; row.row++) {
        const uint8_t *language = tl_metadata_guid(metadata, row, DOCUMENT_LANGUAGE);
        tl_document document = {
            .path = read_document_name(arena, metadata, tl_metadata_blob(metadata, row, DOCUMENT_NAME)),
            .checksum = tl_metadata_blob(metadata, row, DOCUMENT_CHECKSUM),
            .language = is_guid(language, GUID_CSHARP)   ? TL_LANGUAGE_CSHARP
                        : is_guid(language, GUID_FSHARP) ? TL_LANGUAGE_FSHARP
                                                         : TL_LANGUAGE_OTHER,
        };
        if (!document.path || !TL_PUSH(arena, &symbols->documents, document)) return false;
    }
    return true;
}

static void read_custom_information(tl_metadata *metadata, tl_symbols *symbols) {
    for (tl_row row = {TL_TABLE_CUSTOM_DEBUG, 1}; row.row <= metadata->tables[row.table].count; row.row++) {
        const uint8_t *kind = tl_metadata_guid(metadata, row, CUSTOM_KIND);
        if (is_guid(kind, GUID_SOURCE_LINK))
            symbols->source_link = tl_metadata_blob(metadata, row, CUSTOM_VALUE);
        if (!is_guid(kind, GUID_EMBEDDED_SOURCE)) continue;
        tl_row parent = tl_metadata_link(metadata, row, CUSTOM_PARENT);
        if (parent.table == TL_TABLE_DOCUMENT && parent.row - 1 < symbols->documents.count)
            symbols->documents.items[parent.row - 1].embedded = tl_metadata_blob(metadata, row, CUSTOM_VALUE);
    }
}

// Where the previous visible point began; the next is stored relative to it.
typedef struct {
    int64_t line, column;
    bool known;
} point_start;

static bool read_span(tl_cursor *cursor, point_start *start, tl_sequence_point *point) {
    int64_t lines = tl_read_compressed(cursor);
    int64_t columns = lines ? tl_read_compressed_signed(cursor) : (int32_t)tl_read_compressed(cursor);
    if (!lines && !columns) return true; // Hidden.
    start->line += start->known ? tl_read_compressed_signed(cursor) : (int32_t)tl_read_compressed(cursor);
    start->column += start->known ? tl_read_compressed_signed(cursor) : (int32_t)tl_read_compressed(cursor);
    start->known = true;
    if (start->line < 0 || start->line + lines >= LINE_LIMIT) return false;
    if (start->line == HIDDEN_LINE) return true;
    point->line = (uint32_t)start->line;
    point->end_line = (uint32_t)(start->line + lines);
    point->column = (uint16_t)start->column;
    point->end_column = (uint16_t)(start->column + columns);
    return true;
}

static bool read_points(tl_arena *arena, tl_bytes blob, uint32_t document, tl_symbols *symbols) {
    if (!blob.size) return true;
    tl_cursor cursor = tl_cursor_from(blob, 0);
    tl_read_compressed(&cursor); // The signature of the locals.
    if (!document) document = tl_read_compressed(&cursor);
    point_start start = {0};
    uint32_t il_offset = 0;
    for (bool first = true; tl_left(&cursor); first = false) {
        uint32_t step = tl_read_compressed(&cursor);
        if (!step && !first) {
            document = tl_read_compressed(&cursor);
            continue;
        }
        il_offset += step;
        tl_sequence_point point = {.il_offset = il_offset, .document = document - 1};
        if (il_offset >= LINE_LIMIT || !read_span(&cursor, &start, &point)) return false;
        if (point.line && point.document >= symbols->documents.count) return false;
        if (!TL_PUSH(arena, &symbols->points, point)) return false;
    }
    return !cursor.failed;
}

static bool read_methods(tl_arena *arena, tl_metadata *metadata, tl_symbols *symbols) {
    // Methods may share a blob, but not so often that reading takes far longer than the file is big.
    uint64_t budget = (uint64_t)symbols->file.size * 16;
    for (tl_row row = {TL_TABLE_METHOD_DEBUG, 1}; row.row <= metadata->tables[row.table].count; row.row++) {
        tl_bytes blob = tl_metadata_blob(metadata, row, METHOD_POINTS);
        if (blob.size > budget) return false;
        budget -= blob.size;
        if (!read_points(arena, blob, tl_metadata_value(metadata, row, METHOD_DOCUMENT), symbols) ||
            !TL_PUSH(arena, &symbols->method_ends, (uint32_t)symbols->points.count))
            return false;
    }
    return true;
}

tl_symbol_status tl_read_pdb(tl_arena *arena, tl_bytes file, const uint8_t *pdb_guid, tl_symbols *symbols) {
    size_t signature_size = strlen(WINDOWS_PDB_SIGNATURE);
    if (file.size >= signature_size && memcmp(file.data, WINDOWS_PDB_SIGNATURE, signature_size) == 0)
        return TL_SYMBOLS_WINDOWS_PDB;
    tl_metadata metadata;
    if (!tl_open_metadata(&metadata, file) || !metadata.pdb.size) return TL_SYMBOLS_DAMAGED;
    if (!is_guid(metadata.pdb.data, pdb_guid)) return TL_SYMBOLS_OTHER_BUILD;

    tl_symbols read = {.file = file,
                       .has_entry_point = tl_load_u32(metadata.pdb.data + ENTRY_POINT_OFFSET) != 0};
    if (!read_documents(arena, &metadata, &read) || !read_methods(arena, &metadata, &read))
        return TL_SYMBOLS_DAMAGED;
    read_custom_information(&metadata, &read);
    if (metadata.failed) return TL_SYMBOLS_DAMAGED;
    *symbols = read;
    return TL_SYMBOLS_LOADED;
}

bool tl_embedded_source(tl_arena *arena, const tl_document *document, tl_bytes *source) {
    tl_cursor cursor = tl_cursor_from(document->embedded, 0);
    uint32_t inflated_size = tl_read_u32(&cursor); // 0 when it is stored as it is.
    *source = tl_rest(&cursor);
    return !cursor.failed && (!inflated_size || tl_inflate(arena, *source, inflated_size, source));
}

// A key is a path, or a prefix and a star; in the URL a star stands for the rest. The longest key wins.
const char *tl_source_link_url(tl_arena *arena, const tl_symbols *symbols, const char *path) {
    if (!symbols->source_link.size) return NULL;
    json_t *root = tl_parse_json(arena->diag, symbols->source_link);
    json_t *documents = json_object_get(root, "documents");
    const char *best = NULL, *key;
    size_t matched = 0;
    json_t *value;
    json_object_foreach(documents, key, value) {
        bool is_prefix = tl_ends_with(key, "*");
        size_t length = strlen(key) - is_prefix;
        if (!json_is_string(value) || length < matched ||
            tl_compare_start_any_case(path, key, length + !is_prefix) != 0)
            continue;
        best = json_string_value(value);
        matched = length;
    }
    const char *star = best ? strchr(best, '*') : NULL;
    char *url = star   ? tl_format(arena, "%.*s%s%s", (int)(star - best), best, path + matched, star + 1)
                : best ? tl_copy_string(arena, best)
                       : NULL;
    json_decref(root);
    for (char *at = url; at && *at; at++)
        if (*at == '\\') *at = '/';
    return url;
}
