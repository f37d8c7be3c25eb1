#include "readers/symbols/formats/types_file.h"

#include "base/zstd_bytes.h"

static const char magic[8] = {'T', 'L', 'T', 'Y', 'P', 'E', 'S', '1'};

enum {
    HEADER_SIZE = sizeof magic + TL_GUID_SIZE,
    COMPRESSION_LEVEL = 3,
    LARGEST_CONTENT = 32 << 20,
    MOST_EXPANSION = 256, // Real tables compress to about a quarter.
    KIND_BITS = 3,
};

static bool put_string(tl_arena *arena, tl_byte_array *out, const char *text) {
    size_t size = strlen(text) + 1;
    if (!TL_RESERVE(arena, out, size)) return false;
    memcpy(out->items + out->count, text, size);
    out->count += size;
    return true;
}

static const char *read_string(tl_cursor *cursor) {
    const uint8_t *end = memchr(cursor->at, 0, tl_left(cursor));
    if (!end) tl_cursor_fail(cursor);
    return end ? (const char *)tl_take(cursor, (size_t)(end - cursor->at) + 1) : "";
}

static bool put_member(tl_arena *arena, tl_byte_array *out, const tl_type_table *table,
                       const tl_table_member *member) {
    bool ok = tl_put_varint(arena, out, member->storage) && put_string(arena, out, member->name);
    for (uint32_t i = 0; ok && i < member->type.length; i++) {
        tl_signature_word word = table->words.items[member->type.first + i];
        ok = tl_put_varint(arena, out, (uint64_t)word.value << KIND_BITS | word.kind);
    }
    return ok;
}

static bool put_table(tl_arena *arena, tl_byte_array *out, const tl_type_table *table) {
    bool ok =
        tl_put_varint(arena, out, table->types.count) && tl_put_varint(arena, out, table->definition_count);
    TL_EACH(const tl_table_type, type, &table->types) {
        ok = ok && put_string(arena, out, type->name) && tl_put_varint(arena, out, type->flags) &&
             tl_put_varint(arena, out, type->member_count);
        for (uint32_t i = 0; ok && i < type->member_count; i++)
            ok = put_member(arena, out, table, &table->members.items[type->first_member + i]);
    }
    return ok;
}

bool tl_encode_types_file(tl_arena *arena, const tl_type_table *table, const uint8_t *pdb_guid,
                          tl_bytes *file) {
    tl_arena scratch = tl_arena_new(arena->diag);
    tl_byte_array content = {0};
    tl_bytes frame = {0};
    bool ok = put_table(&scratch, &content, table) &&
              tl_zstd_compress(&scratch, (tl_bytes){content.items, content.count}, COMPRESSION_LEVEL, &frame);
    uint8_t *bytes = ok ? TL_NEW(arena, uint8_t, HEADER_SIZE + frame.size) : NULL;
    if (bytes) {
        memcpy(bytes, magic, sizeof magic);
        memcpy(bytes + sizeof magic, pdb_guid, TL_GUID_SIZE);
        memcpy(bytes + HEADER_SIZE, frame.data, frame.size);
        *file = (tl_bytes){bytes, HEADER_SIZE + frame.size};
    }
    tl_arena_free(&scratch);
    return bytes != NULL;
}

bool tl_is_types_file_for(tl_bytes file, const uint8_t *pdb_guid) {
    return file.size >= HEADER_SIZE && memcmp(file.data, magic, sizeof magic) == 0 &&
           memcmp(file.data + sizeof magic, pdb_guid, TL_GUID_SIZE) == 0;
}

static uint32_t read_below(tl_cursor *cursor, uint64_t limit) {
    uint64_t value = tl_read_varint(cursor);
    if (value >= limit) tl_cursor_fail(cursor);
    return cursor->failed ? 0 : (uint32_t)value;
}

static tl_signature_word read_word(tl_cursor *cursor, uint32_t type_count) {
    uint32_t coded = read_below(cursor, TL_NONE);
    tl_signature_word word = {(tl_word_kind)(coded & ((1U << KIND_BITS) - 1)), coded >> KIND_BITS};
    bool is_named = word.kind == TL_WORD_CLASS || word.kind == TL_WORD_STRUCT;
    if (word.kind >= TL_WORD_KINDS || (is_named && word.value >= type_count)) tl_cursor_fail(cursor);
    return word;
}

static bool read_member(tl_arena *arena, tl_cursor *cursor, uint32_t type_count, tl_type_table *table) {
    tl_table_member member = {.storage = (tl_storage)read_below(cursor, TL_STORAGE_KINDS)};
    member.name = read_string(cursor);
    member.type.first = (uint32_t)table->words.count;
    for (uint64_t missing = 1; missing && !cursor->failed; missing--, member.type.length++) {
        tl_signature_word word = read_word(cursor, type_count);
        missing += tl_operands_of(word);
        if (!TL_PUSH(arena, &table->words, word)) return false;
    }
    return !cursor->failed && TL_PUSH(arena, &table->members, member);
}

static bool read_table(tl_arena *arena, tl_cursor *cursor, tl_type_table *table) {
    uint32_t count = read_below(cursor, tl_left(cursor));
    table->definition_count = read_below(cursor, (uint64_t)count + 1);
    while (table->types.count < count && !cursor->failed) {
        tl_table_type type = {.name = read_string(cursor), .first_member = (uint32_t)table->members.count};
        type.flags = read_below(cursor, TL_NONE);
        type.member_count = read_below(cursor, tl_left(cursor));
        for (uint32_t i = 0; i < type.member_count; i++)
            if (!read_member(arena, cursor, count, table)) return false;
        if (!TL_PUSH(arena, &table->types, type)) return false;
    }
    return !cursor->failed;
}

bool tl_decode_types_file(tl_arena *arena, tl_bytes file, tl_type_table *table) {
    *table = (tl_type_table){0};
    tl_cursor frame = tl_cursor_from(file, HEADER_SIZE);
    tl_bytes content;
    if (!tl_zstd_decompress(arena, tl_rest(&frame), TL_MIN(file.size * MOST_EXPANSION, LARGEST_CONTENT),
                            &content))
        return false;
    tl_cursor cursor = tl_cursor_from(content, 0);
    return read_table(arena, &cursor, table);
}
