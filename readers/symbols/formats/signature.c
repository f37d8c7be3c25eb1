#include "readers/symbols/formats/signature.h"

#include "model/assembly.h"
#include "readers/symbols/formats/columns.h"

enum {
    ELEMENT_STRING = 0x0e,
    ELEMENT_POINTER = 0x0f,
    ELEMENT_BY_REFERENCE = 0x10,
    ELEMENT_STRUCT = 0x11,
    ELEMENT_CLASS = 0x12,
    ELEMENT_PARAMETER = 0x13,
    ELEMENT_ARRAY = 0x14,
    ELEMENT_GENERIC = 0x15,
    ELEMENT_FUNCTION = 0x1b,
    ELEMENT_OBJECT = 0x1c,
    ELEMENT_VECTOR = 0x1d,
    ELEMENT_REQUIRED_MODIFIER = 0x1f,
    ELEMENT_OPTIONAL_MODIFIER = 0x20,
    DEEPEST_ARRAYS = 16,
};

static const char *const built_in_names[] = {
    [0x01] = "System.Void",   [0x02] = "System.Boolean", [0x03] = "System.Char",
    [0x04] = "System.SByte",  [0x05] = "System.Byte",    [0x06] = "System.Int16",
    [0x07] = "System.UInt16", [0x08] = "System.Int32",   [0x09] = "System.UInt32",
    [0x0a] = "System.Int64",  [0x0b] = "System.UInt64",  [0x0c] = "System.Single",
    [0x0d] = "System.Double", [0x0e] = "System.String",  [0x16] = "System.TypedReference",
    [0x18] = "System.IntPtr", [0x19] = "System.UIntPtr", [0x1c] = "System.Object"};

static const char *built_in_name(uint8_t element) {
    return element < TL_COUNT_OF(built_in_names) ? built_in_names[element] : NULL;
}

static bool is_built_in_class(uint8_t element) {
    return element == ELEMENT_STRING || element == ELEMENT_OBJECT;
}

static const char *name_of_reference(tl_signature_reader *reader, tl_row type) {
    const char *names[TL_DEEPEST_NESTING], *space = "";
    size_t count = 0;
    for (; type.table == TL_TABLE_TYPE_REF && count < TL_DEEPEST_NESTING;
         type = tl_metadata_link(reader->metadata, type, REFERENCE_SCOPE)) {
        names[count++] = tl_metadata_string(reader->metadata, type, TYPE_NAME);
        space = tl_metadata_string(reader->metadata, type, TYPE_NAMESPACE);
    }
    return tl_join_type_name(reader->arena, space, names, count);
}

bool tl_add_table_type(tl_signature_reader *reader, tl_table_type type) {
    if (!type.name || strlen(type.name) > reader->name_budget) return false;
    reader->name_budget -= strlen(type.name);
    return TL_PUSH(reader->arena, &reader->table->types, type);
}

// A row of no table stands for the built-in type with that code. TL_NONE if it cannot be added.
static uint32_t index_of_reference(tl_signature_reader *reader, tl_row type) {
    if (reader->metadata->failed) return TL_NONE;
    uint32_t *index = tl_map_at(reader->scratch, &reader->references, tl_pair(type.table, type.row));
    if (!index || *index != TL_NONE) return index ? *index : TL_NONE;
    tl_table_type reference = {.name =
                                   type.table ? name_of_reference(reader, type) : built_in_names[type.row]};
    if (tl_add_table_type(reader, reference)) return *index = (uint32_t)reader->table->types.count - 1;
    reader->metadata->failed = true;
    return TL_NONE;
}

static tl_signature_word word_for(tl_signature_reader *reader, tl_word_kind kind, tl_row type) {
    if (type.table == TL_TABLE_TYPE_REF) return (tl_signature_word){kind, index_of_reference(reader, type)};
    if (type.table != TL_TABLE_TYPE_DEF || type.row - 1 >= reader->table->definition_count)
        reader->metadata->failed = true;
    return (tl_signature_word){kind, type.row - 1};
}

static tl_signature_word read_named_type(tl_signature_reader *reader, tl_cursor *cursor, uint8_t element) {
    static const uint32_t tables[] = {TL_TABLE_TYPE_DEF, TL_TABLE_TYPE_REF, TL_TABLE_TYPE_SPEC, 0};
    uint32_t coded = tl_read_compressed(cursor);
    return word_for(reader, element == ELEMENT_STRUCT ? TL_WORD_STRUCT : TL_WORD_CLASS,
                    (tl_row){tables[coded & 3], coded >> 2});
}

static uint8_t read_element(tl_cursor *cursor) {
    uint8_t element = tl_read_u8(cursor);
    while (element == ELEMENT_REQUIRED_MODIFIER || element == ELEMENT_OPTIONAL_MODIFIER) {
        tl_read_compressed(cursor);
        element = tl_read_u8(cursor);
    }
    return element;
}

// The rank, the sizes and the lower bounds.
static void skip_array_shape(tl_cursor *cursor) {
    tl_read_compressed(cursor);
    for (int list = 0; list < 2; list++)
        for (uint32_t left = tl_read_compressed(cursor); left && !cursor->failed; left--)
            tl_read_compressed(cursor);
}

typedef struct {
    tl_signature_reader *reader;
    tl_cursor cursor;
    uint64_t missing; // Types that are still to be read.
    // An array's shape follows its element. These are the values of `missing` at which one comes.
    uint64_t shapes[DEEPEST_ARRAYS];
    size_t shape_count;
    bool is_unreadable; // It has a pointer within it, or arrays nested too deep.
} type_parser;

static bool add_word(type_parser *parser, tl_signature_word word) {
    parser->missing += tl_operands_of(word);
    parser->missing--;
    return TL_PUSH(parser->reader->arena, &parser->reader->table->words, word);
}

static bool parse_generic(type_parser *parser) {
    tl_signature_word generic = read_named_type(parser->reader, &parser->cursor, tl_read_u8(&parser->cursor));
    return add_word(parser, (tl_signature_word){TL_WORD_GENERIC, tl_read_compressed(&parser->cursor)}) &&
           add_word(parser, generic);
}

static bool parse_element(type_parser *parser) {
    tl_cursor *cursor = &parser->cursor;
    uint8_t element = read_element(cursor);
    if (built_in_name(element))
        return add_word(parser,
                        (tl_signature_word){is_built_in_class(element) ? TL_WORD_CLASS : TL_WORD_STRUCT,
                                            index_of_reference(parser->reader, (tl_row){0, element})});
    if (element == ELEMENT_CLASS || element == ELEMENT_STRUCT)
        return add_word(parser, read_named_type(parser->reader, cursor, element));
    if (element == ELEMENT_GENERIC) return parse_generic(parser);
    if (element == ELEMENT_PARAMETER)
        return add_word(parser, (tl_signature_word){TL_WORD_PARAMETER, tl_read_compressed(cursor)});
    if (element == ELEMENT_ARRAY && parser->shape_count < DEEPEST_ARRAYS)
        parser->shapes[parser->shape_count++] = parser->missing - 1;
    else if (element != ELEMENT_VECTOR)
        parser->is_unreadable = true;
    return add_word(parser, (tl_signature_word){TL_WORD_ARRAY, 0});
}

// A type that cannot be read, such as an array of pointers, becomes one that the table knows nothing about.
static bool parse_type(tl_signature_reader *reader, tl_cursor cursor, tl_signature *signature) {
    type_parser parser = {.reader = reader, .cursor = cursor, .missing = 1};
    size_t first = reader->table->words.count;
    while (parser.missing && !parser.is_unreadable && !parser.cursor.failed) {
        if (!parse_element(&parser)) return false;
        for (; parser.shape_count && parser.shapes[parser.shape_count - 1] == parser.missing;
             parser.shape_count--)
            skip_array_shape(&parser.cursor);
    }
    reader->metadata->failed |= parser.cursor.failed;
    if (parser.is_unreadable) {
        reader->table->words.count = first;
        if (!TL_PUSH(reader->arena, &reader->table->words, (tl_signature_word){TL_WORD_UNKNOWN, 0}))
            return false;
    }
    *signature = (tl_signature){(uint32_t)first, (uint32_t)(reader->table->words.count - first)};
    return tl_ok(reader->arena->diag);
}

bool tl_read_field_type(tl_signature_reader *reader, tl_bytes blob, tl_signature *signature) {
    tl_cursor cursor = tl_cursor_from(blob, 1), ahead = cursor; // The first byte says that it is a field's.
    uint8_t element = read_element(&ahead);
    *signature = (tl_signature){0};
    if (element == ELEMENT_POINTER || element == ELEMENT_BY_REFERENCE || element == ELEMENT_FUNCTION)
        return true;
    if (built_in_name(element) && !is_built_in_class(element)) return true;
    return parse_type(reader, cursor, signature);
}

bool tl_read_supertype(tl_signature_reader *reader, tl_row type, tl_signature *signature) {
    if (type.table == TL_TABLE_TYPE_SPEC)
        return parse_type(reader, tl_cursor_from(tl_metadata_blob(reader->metadata, type, 0), 0), signature);
    *signature = (tl_signature){(uint32_t)reader->table->words.count, 1};
    tl_signature_word word = word_for(reader, TL_WORD_CLASS, type);
    return tl_ok(reader->arena->diag) && TL_PUSH(reader->arena, &reader->table->words, word);
}
