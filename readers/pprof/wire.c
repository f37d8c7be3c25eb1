#include "readers/pprof/wire.h"

enum {
    VARINT = 0,
    FIXED_64 = 1,
    BYTES = 2,
    FIXED_32 = 5,
    // Profile's fields 1 to LAST_TABLE are messages, and LAST_FIELD is its highest standard field.
    LAST_TABLE = 5,
    LAST_FIELD = 15,
    OWN_FIELD = 1001
};

bool tl_next_field(tl_cursor *message, tl_wire_field *field) {
    if (!tl_left(message)) return false;
    uint64_t tag = tl_read_varint(message);
    *field =
        (tl_wire_field){.number = tag >> 3, .has_bytes = tag % 8 == BYTES, .bytes = tl_cursor_of(NULL, 0)};
    switch (tag % 8) {
    case VARINT: field->value = tl_read_varint(message); break;
    case FIXED_64: field->value = tl_read_u64(message); break;
    case FIXED_32: field->value = tl_read_u32(message); break;
    case BYTES: field->bytes = tl_take_cursor(message, tl_read_varint(message)); break;
    default: tl_cursor_fail(message); break;
    }
    if (!field->number) tl_cursor_fail(message);
    return !message->failed;
}

bool tl_add_field_values(tl_arena *arena, tl_cursor *message, tl_wire_field *field, tl_u64_array *values) {
    if (!field->has_bytes) return TL_PUSH(arena, values, field->value);
    while (tl_left(&field->bytes))
        if (!TL_PUSH(arena, values, tl_read_varint(&field->bytes))) return false;
    if (field->bytes.failed) tl_cursor_fail(message);
    return true;
}

// Each of a table's entries starts with its first or second field. A sample type has nothing else.
static bool is_table_entry(uint64_t table, tl_cursor entry) {
    tl_wire_field field;
    for (bool first = true; tl_next_field(&entry, &field); first = false)
        if (((first || table == 1) && field.number > 2) || (table == 1 && field.has_bytes)) return false;
    return !entry.failed;
}

bool tl_looks_like_pprof(tl_bytes start) {
    tl_cursor file = tl_cursor_of(start.data, start.size);
    size_t entries = 0;
    // A last byte by itself says nothing, and may be half of a tag.
    for (tl_wire_field field = {0}; tl_left(&file) > 1;) {
        bool is_whole = tl_next_field(&file, &field);
        if (!field.number || (field.number > LAST_FIELD && field.number != OWN_FIELD && tl_left(&file)))
            return false;
        if (!is_whole) break; // The bytes may end anywhere.
        if (field.number > LAST_TABLE) continue;
        if (!field.has_bytes || !is_table_entry(field.number, field.bytes)) return false;
        entries += tl_left(&field.bytes) > 0;
    }
    return entries >= 2;
}
