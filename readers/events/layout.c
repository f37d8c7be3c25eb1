#include "readers/events/layout.h"

#include "base/os/strings.h"
#include "base/text.h"
#include "model/gc.h"
#include "readers/events/builtin_events.h"
#include "readers/nettrace/v6/format.h"

#include <stdlib.h>

enum {
    TYPE_CODE_OBJECT = 1,
    TYPE_CODE_ARRAY = 19,
    TYPE_CODE_VARINT = 20,
    TYPE_CODE_UTF8 = 23,
    TYPE_CODE_ABSOLUTE_ARRAY = 25,
    TAG_SECOND_ENCODING = 2,
    GC_REASONS = 18,
};

typedef struct {
    const char *word; // In the built-in table.
    uint32_t code;    // In metadata: mostly System.TypeCode. 0 for a type that only the runtime uses.
    tl_value_kind kind;
    uint32_t size;
} field_type;

static const field_type field_types[] = {
    {"bool", 3, TL_VALUE_BOOL, 4},       {"char", 4, TL_VALUE_UTF16, 2},    {"i8", 5, TL_VALUE_SIGNED, 1},
    {"u8", 6, TL_VALUE_UNSIGNED, 1},     {"i16", 7, TL_VALUE_SIGNED, 2},    {"u16", 8, TL_VALUE_UNSIGNED, 2},
    {"i32", 9, TL_VALUE_SIGNED, 4},      {"u32", 10, TL_VALUE_UNSIGNED, 4}, {"i64", 11, TL_VALUE_SIGNED, 8},
    {"u64", 12, TL_VALUE_UNSIGNED, 8},   {"f32", 13, TL_VALUE_FLOAT, 4},    {"f64", 14, TL_VALUE_DOUBLE, 8},
    {"decimal", 15, TL_VALUE_DOUBLE, 8}, // EventSource writes a decimal as a double.
    {"time", 16, TL_VALUE_FILETIME, 8},  {"guid", 17, TL_VALUE_GUID, 16},   {"str", 18, TL_VALUE_UTF16, 0},
    {"bool8", 26, TL_VALUE_BOOL, 1},     {"ansi", 0, TL_VALUE_UTF8, 0},     {"hex", 0, TL_VALUE_FLAGS, 4},
    {"id", 0, TL_VALUE_ADDRESS, 8},      {"ptr", 0, TL_VALUE_ADDRESS, 0},   {"size", 0, TL_VALUE_UNSIGNED, 0},
};

// A field whose description is being read.
typedef struct {
    uint32_t field, members_left;
    const uint8_t *end; // Of the description, where it says.
} open_field;

typedef struct {
    tl_arena *arena;
    tl_event_layout *layout;
    open_field open[TL_DEEPEST_FIELD];
    size_t depth;
    bool is_compact; // Nettrace version 6.
    bool is_universal;
} layout_builder;

static tl_field *innermost(const layout_builder *builder) {
    return &builder->layout->fields.items[builder->open[builder->depth - 1].field];
}

static bool begin_field(layout_builder *builder, const char *name, tl_value_kind kind, uint32_t size) {
    size_t index = builder->layout->fields.count;
    if (builder->depth == TL_DEEPEST_FIELD || index == TL_MOST_FIELDS) return false;
    builder->open[builder->depth++] = (open_field){.field = (uint32_t)index};
    return TL_PUSH(builder->arena, &builder->layout->fields,
                   (tl_field){.name = name, .kind = kind, .size = size, .count_field = TL_NONE});
}

static void end_field(layout_builder *builder) {
    innermost(builder)->end = (uint32_t)builder->layout->fields.count;
    builder->depth--;
}

static uint32_t read_member_count(const layout_builder *builder, tl_cursor *cursor) {
    return builder->is_compact ? tl_read_u16(cursor) : tl_read_u32(cursor);
}

static bool begin_compact_field(layout_builder *builder, const char *name, uint32_t code) {
    static const struct {
        tl_value_kind kind;
        tl_field_form form;
    } types[] = {{TL_VALUE_SIGNED, TL_FORM_VARINT},        {TL_VALUE_UNSIGNED, TL_FORM_VARINT},
                 {TL_VALUE_ARRAY, TL_FORM_FIXED_ARRAY},    {TL_VALUE_UTF8, TL_FORM_PLAIN},
                 {TL_VALUE_ARRAY, TL_FORM_RELATIVE_ARRAY}, {TL_VALUE_ARRAY, TL_FORM_ABSOLUTE_ARRAY}};
    tl_value_kind kind = types[code - TYPE_CODE_VARINT].kind;
    if (!begin_field(builder, name, kind, kind == TL_VALUE_UTF8)) return false;
    innermost(builder)->form = types[code - TYPE_CODE_VARINT].form;
    builder->open[builder->depth - 1].members_left = kind == TL_VALUE_ARRAY;
    return true;
}

// A string of Universal.System has its length before it, but collect-linux describes it as a single code
// unit.
static bool begin_counted_text(layout_builder *builder, const char *name) {
    if (!begin_field(builder, name, TL_VALUE_ARRAY, 0) || !begin_field(builder, NULL, TL_VALUE_UTF8, 1))
        return false;
    end_field(builder);
    return true;
}

static bool begin_coded_field(layout_builder *builder, const char *name, tl_cursor *cursor) {
    uint32_t code = builder->is_compact ? tl_read_u8(cursor) : tl_read_u32(cursor);
    if (builder->is_universal && name && code == TYPE_CODE_UTF8) return begin_counted_text(builder, name);
    if (builder->is_compact && code >= TYPE_CODE_VARINT && code <= TYPE_CODE_ABSOLUTE_ARRAY)
        return begin_compact_field(builder, name, code);
    if (code == TYPE_CODE_OBJECT || code == TYPE_CODE_ARRAY) {
        if (!begin_field(builder, name, code == TYPE_CODE_ARRAY ? TL_VALUE_ARRAY : TL_VALUE_STRUCT, 0))
            return false;
        builder->open[builder->depth - 1].members_left =
            code == TYPE_CODE_ARRAY ? 1 : read_member_count(builder, cursor);
        return true;
    }
    for (const field_type *type = field_types; code && type < field_types + TL_COUNT_OF(field_types); type++)
        if (type->code == code) return begin_field(builder, name, type->kind, type->size);
    return false;
}

// In the second encoding a field's size and name come before its type; in the first, its name comes after.
static bool begin_member(layout_builder *builder, tl_cursor *cursor, bool second_encoding) {
    if (innermost(builder)->kind == TL_VALUE_ARRAY)
        return second_encoding && begin_coded_field(builder, NULL, cursor);
    if (!second_encoding) return begin_coded_field(builder, NULL, cursor);
    const uint8_t *start = cursor->at;
    size_t left = tl_left(cursor);
    size_t size = builder->is_compact ? sizeof(uint16_t) + tl_read_u16(cursor) : tl_read_u32(cursor);
    tl_bytes text = builder->is_compact ? tl_read_counted_utf8(cursor) : tl_read_utf16z(cursor);
    const char *name = builder->is_compact ? tl_copy(builder->arena, text.data, text.size)
                                           : tl_copy_utf16(builder->arena, text);
    if (size > left || !name || !begin_coded_field(builder, name, cursor)) return false;
    builder->open[builder->depth - 1].end = start + size;
    return true;
}

static bool read_described_fields(layout_builder *builder, tl_cursor *cursor, bool second_encoding) {
    builder->layout->fields.count = builder->depth = 0;
    if (!begin_field(builder, NULL, TL_VALUE_STRUCT, 0)) return false;
    builder->open[0].members_left = read_member_count(builder, cursor);
    while (builder->depth && !cursor->failed) {
        open_field *open = &builder->open[builder->depth - 1];
        if (open->members_left) {
            open->members_left--;
            if (!begin_member(builder, cursor, second_encoding)) return false;
            continue;
        }
        if (innermost(builder)->form == TL_FORM_FIXED_ARRAY) innermost(builder)->size = tl_read_u16(cursor);
        if (open->end && open->end > cursor->at) cursor->at = open->end;
        if (!second_encoding && builder->depth > 1 &&
            !(innermost(builder)->name = tl_copy_utf16(builder->arena, tl_read_utf16z(cursor))))
            return false;
        end_field(builder);
    }
    return !cursor->failed;
}

static bool read_metadata(layout_builder *builder, tl_bytes description) {
    tl_cursor cursor = tl_cursor_of(description.data, description.size);
    if (!read_described_fields(builder, &cursor, builder->is_compact)) return false;
    while (tl_left(&cursor)) {
        uint32_t size = tl_read_u32(&cursor);
        uint8_t tag = tl_read_u8(&cursor);
        tl_cursor content = tl_take_cursor(&cursor, size);
        if (tag == TAG_SECOND_ENCODING) return read_described_fields(builder, &content, true);
    }
    return builder->layout->fields.count > 1;
}

static bool add_meanings(layout_builder *builder, char *list) {
    tl_string_array *meanings = &innermost(builder)->meanings;
    bool ok = true;
    if (strcmp(list, "gc-reason") == 0) {
        for (uint32_t reason = 0; reason < GC_REASONS; reason++)
            ok = ok && TL_PUSH(builder->arena, meanings, tl_gc_reason_name(reason));
        return ok;
    }
    for (char *name; (name = tl_cut_word(&list, ","));) ok = ok && TL_PUSH(builder->arena, meanings, name);
    return ok;
}

// Ends `word` at the mark, and returns what followed it; NULL if there is none.
static char *split_at(char *word, char mark) {
    char *found = strchr(word, mark);
    if (!found) return NULL;
    *found = '\0';
    return found + 1;
}

static bool begin_counted_array(layout_builder *builder, const char *name, const char *count_name) {
    if (!begin_field(builder, name, TL_VALUE_ARRAY, 0)) return false;
    const tl_field *fields = builder->layout->fields.items;
    for (uint32_t i = 0; i < builder->layout->fields.count; i++)
        if (fields[i].name && strcmp(fields[i].name, count_name) == 0) innermost(builder)->count_field = i;
    return innermost(builder)->count_field != TL_NONE;
}

static bool add_builtin_field(layout_builder *builder, char *name, uint32_t pointer_size) {
    char *meanings = split_at(name, '='), *type_word = split_at(name, ':'), *count_name = split_at(name, '*');
    if (count_name && !begin_counted_array(builder, name, count_name)) return false;
    if (type_word && strcmp(type_word, "{") == 0) return begin_field(builder, NULL, TL_VALUE_STRUCT, 0);
    for (const field_type *type = field_types; type < field_types + TL_COUNT_OF(field_types); type++) {
        if (strcmp(type->word, type_word ? type_word : "u32") != 0) continue;
        bool is_string = type->kind == TL_VALUE_UTF16 || type->kind == TL_VALUE_UTF8;
        uint32_t size = type->size || is_string ? type->size : pointer_size;
        if (!begin_field(builder, count_name ? NULL : name, type->kind, size)) return false;
        if (meanings && !add_meanings(builder, meanings)) return false;
        end_field(builder);
        if (count_name) end_field(builder);
        return true;
    }
    return false;
}

static bool read_builtin(layout_builder *builder, const char *description, uint32_t version,
                         uint32_t pointer_size) {
    char *words = tl_copy_string(builder->arena, description);
    builder->layout->fields.count = builder->depth = 0;
    if (!words || !begin_field(builder, NULL, TL_VALUE_STRUCT, 0)) return false;
    for (char *word; (word = tl_cut_word(&words, " "));) {
        if (*word == 'v') {
            if (strtoul(word + 1, NULL, 10) > version) break;
        } else if (*word == '}' && builder->depth > 2) {
            end_field(builder); // The element,
            end_field(builder); // and its array.
        } else if (*word == '?') {
            if (pointer_size == 8 && !add_builtin_field(builder, word + 1, pointer_size)) return false;
        } else if (!add_builtin_field(builder, word, pointer_size)) {
            return false;
        }
    }
    end_field(builder);
    return true;
}

bool tl_find_layout(tl_arena *arena, const tl_event_type *type, uint32_t pointer_size,
                    tl_event_layout *layout) {
    const tl_builtin_event *builtin = tl_find_builtin_event(type->provider, type->id, type->version);
    bool is_universal = type->provider == TL_PROVIDER_SYSTEM && type->has_compact_fields;
    *layout = (tl_event_layout){.name = builtin ? builtin->name : type->name,
                                .may_have_more = builtin || is_universal};
    if (!*layout->name) layout->name = tl_format(arena, "Event%u", type->id);
    layout_builder builder = {.arena = arena,
                              .layout = layout,
                              .is_compact = type->has_compact_fields,
                              .is_universal = is_universal};
    // Prefer the built-in layout: the metadata of NativeRuntimeEventSource's events leaves out their arrays.
    bool known = builtin ? read_builtin(&builder, builtin->fields, type->version, pointer_size)
                         : read_metadata(&builder, type->fields);
    if (!known) layout->fields.count = 0;
    return tl_ok(arena->diag);
}
