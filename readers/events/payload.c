#include "readers/events/payload.h"

enum {
    // An empty struct takes no bytes, so without this limit an array of them could produce any number of
    // values.
    MOST_VALUES_PER_BYTE = 16
};

typedef struct {
    uint32_t field, next_member;
    uint64_t elements_left;
    tl_cursor after; // Where to go on after an array that lies elsewhere.
} open_container;

typedef struct {
    tl_arena *arena;
    const tl_field *fields;
    tl_value_array *values;
    tl_cursor cursor;
    tl_bytes payload;
    const uint8_t *furthest; // The end of the arrays that lie elsewhere.
    bool short_bools;
    open_container open[TL_DEEPEST_FIELD];
    size_t depth;
    uint64_t *latest; // By field: the last number read.
} decoder;

static tl_bytes read_utf8z(tl_cursor *cursor) {
    const uint8_t *start = cursor->at, *terminator = memchr(start, 0, tl_left(cursor));
    size_t size = terminator ? (size_t)(terminator - start) : tl_left(cursor);
    tl_take(cursor, size + 1);
    return (tl_bytes){start, size};
}

static void read_scalar(decoder *d, const tl_field *field, tl_value *value) {
    if (field->form == TL_FORM_VARINT) {
        uint64_t number = tl_read_varint(&d->cursor);
        value->natural = field->kind == TL_VALUE_SIGNED ? number >> 1 ^ (0 - (number & 1)) : number;
        return;
    }
    if (!field->size) {
        value->bytes = field->kind == TL_VALUE_UTF16 ? tl_read_utf16z(&d->cursor) : read_utf8z(&d->cursor);
        return;
    }
    uint32_t size = field->kind == TL_VALUE_BOOL && d->short_bools ? 1 : field->size;
    const uint8_t *bytes = tl_take(&d->cursor, size);
    if (!bytes) return;
    if (field->kind == TL_VALUE_UTF16 || field->kind == TL_VALUE_UTF8 || field->kind == TL_VALUE_GUID) {
        value->bytes = (tl_bytes){bytes, size};
    } else if (field->kind == TL_VALUE_FLOAT || field->kind == TL_VALUE_DOUBLE) {
        value->real = field->kind == TL_VALUE_FLOAT ? tl_load_f32(bytes) : tl_load_f64(bytes);
    } else {
        uint64_t number = field->kind == TL_VALUE_SIGNED && bytes[size - 1] & 0x80 ? UINT64_MAX : 0;
        memcpy(&number, bytes, size);
        if (field->kind == TL_VALUE_BOOL && d->short_bools && number > 1) tl_cursor_fail(&d->cursor);
        d->latest[field - d->fields] = value->natural = number;
        if (number < field->meanings.count) value->meaning = field->meanings.items[number];
    }
}

// Whether the field is a struct that is not shown: the payload itself, or the unnamed struct that
// EventSource.Write() puts around its fields.
static bool is_wrapper(const decoder *d, uint32_t index) {
    const tl_field *field = &d->fields[index];
    return index == 0 ||
           (index == 1 && field->kind == TL_VALUE_STRUCT && !*field->name && field->end == d->fields[0].end);
}

static bool lies_elsewhere(const tl_field *field) {
    return field->form == TL_FORM_RELATIVE_ARRAY || field->form == TL_FORM_ABSOLUTE_ARRAY;
}

static void open_array(decoder *d, uint32_t index) {
    const tl_field *field = &d->fields[index];
    open_container *open = &d->open[d->depth++];
    *open = (open_container){.field = index, .elements_left = field->size};
    if (field->form == TL_FORM_PLAIN)
        open->elements_left =
            field->count_field == TL_NONE ? tl_read_u16(&d->cursor) : d->latest[field->count_field];
    if (!lies_elsewhere(field)) return;
    size_t position = tl_read_u16(&d->cursor), size = tl_read_u16(&d->cursor);
    open->after = d->cursor;
    tl_cursor from = field->form == TL_FORM_RELATIVE_ARRAY || d->cursor.failed
                         ? d->cursor
                         : tl_cursor_of(d->payload.data, d->payload.size);
    tl_take(&from, position);
    d->cursor = tl_take_cursor(&from, size);
    d->furthest = TL_MAX(d->furthest, d->cursor.end);
}

// An array of UTF-8 code units is text, which may be padded with zeros.
static void read_array_as_text(decoder *d, tl_value *value) {
    const open_container *open = &d->open[--d->depth];
    bool is_elsewhere = lies_elsewhere(&d->fields[open->field]);
    tl_cursor text = tl_take_cursor(&d->cursor, is_elsewhere ? tl_left(&d->cursor) : open->elements_left);
    value->kind = TL_VALUE_UTF8;
    value->bytes = read_utf8z(&text);
    if (is_elsewhere && !d->cursor.failed) d->cursor = open->after;
}

static bool begin_value(decoder *d, uint32_t index) {
    const tl_field *field = &d->fields[index];
    tl_value value = {.kind = field->kind, .name = field->name};
    if (field->kind == TL_VALUE_ARRAY) {
        open_array(d, index);
        if (field[1].kind == TL_VALUE_UTF8 && field[1].size) read_array_as_text(d, &value);
    } else if (field->kind == TL_VALUE_STRUCT) {
        d->open[d->depth++] = (open_container){.field = index, .next_member = index + 1};
        if (is_wrapper(d, index)) return true;
    } else {
        read_scalar(d, field, &value);
    }
    return TL_PUSH(d->arena, d->values, value);
}

static bool step(decoder *d) {
    open_container *open = &d->open[d->depth - 1];
    const tl_field *container = &d->fields[open->field];
    if (lies_elsewhere(container)) {
        if (tl_left(&d->cursor)) return begin_value(d, open->field + 1);
        d->cursor = open->after;
    }
    if (open->elements_left) {
        open->elements_left--;
        return begin_value(d, open->field + 1);
    }
    if (container->kind == TL_VALUE_STRUCT && open->next_member < container->end) {
        uint32_t member = open->next_member;
        open->next_member = d->fields[member].end;
        return begin_value(d, member);
    }
    d->depth--;
    tl_value end = {.kind = container->kind == TL_VALUE_ARRAY ? TL_VALUE_ARRAY_END : TL_VALUE_STRUCT_END};
    return is_wrapper(d, open->field) || TL_PUSH(d->arena, d->values, end);
}

static bool decode(decoder *d, tl_bytes payload, bool short_bools) {
    size_t most_values = MOST_VALUES_PER_BYTE * (payload.size + TL_DEEPEST_FIELD);
    d->cursor = tl_cursor_of(payload.data, payload.size);
    d->payload = payload;
    d->furthest = d->cursor.at;
    d->short_bools = short_bools;
    d->values->count = d->depth = 0;
    bool ok = begin_value(d, 0);
    while (ok && d->depth) ok = step(d) && !d->cursor.failed && d->values->count <= most_values;
    return ok;
}

static bool fits(decoder *d, tl_bytes payload, bool short_bools) {
    return decode(d, payload, short_bools) && (!tl_left(&d->cursor) || d->furthest == d->cursor.end);
}

tl_payload_result tl_decode_payload(tl_arena *arena, const tl_event_layout *layout, tl_bytes payload,
                                    tl_value_array *values) {
    uint64_t latest[TL_MOST_FIELDS];
    decoder d = {.arena = arena, .fields = layout->fields.items, .values = values, .latest = latest};
    tl_payload_result result = TL_PAYLOAD_UNDESCRIBED;
    if (layout->fields.count) {
        // Metadata has one code for a bool, but self-describing sources write one byte where others write
        // four. One byte is tried first: the zeros in a four-byte bool soon show that reading to be wrong.
        if ((!layout->may_have_more && fits(&d, payload, true)) || fits(&d, payload, false))
            return TL_PAYLOAD_DECODED;
        if (!layout->may_have_more || !decode(&d, payload, false)) result = TL_PAYLOAD_MISFIT;
    }
    if (layout->fields.count && result == TL_PAYLOAD_UNDESCRIBED)
        payload = (tl_bytes){d.cursor.at, tl_left(&d.cursor)};
    else
        values->count = 0;
    if (payload.size)
        (void)TL_PUSH(arena, values,
                      (tl_value){.kind = TL_VALUE_BYTES, .name = TL_UNDECODED_FIELD, .bytes = payload});
    return tl_ok(arena->diag) ? result : TL_PAYLOAD_NO_MEMORY;
}
