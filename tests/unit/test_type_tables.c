#include "readers/symbols/formats/fields.h"
#include "readers/symbols/formats/metadata.h"
#include "tests/unit/unit.h"

enum {
    TYPES = 1000,
    SHORT_NAME = 1, // Offsets in the strings.
    LONG_NAME = 3,
    STRINGS_SIZE = 4000,
    HEADER_SIZE = 52
};

static void put(tl_byte_array *out, const void *bytes, size_t size) {
    CU_ASSERT_FATAL(TL_RESERVE(test_arena(), out, size));
    memcpy(out->items + out->count, bytes, size);
    out->count += size;
}
#define PUT(out, type, ...) put(out, (type[]){__VA_ARGS__}, sizeof(type[]){__VA_ARGS__})

// Each type derives from a class of another assembly. All types share one name, and all bases another.
static bool read_types_named(uint16_t type_name, uint16_t base_name, tl_type_table *table) {
    char strings[STRINGS_SIZE] = "\0A";
    memset(strings + LONG_NAME, 'B', sizeof strings - LONG_NAME - 1);
    tl_byte_array file = {0};
    PUT(&file, uint32_t, 0x424a5342, 0, 0, 0, 2 << 16, HEADER_SIZE, STRINGS_SIZE);
    put(&file, "#Strings\0\0\0", 12);
    PUT(&file, uint32_t, HEADER_SIZE + STRINGS_SIZE, 32 + TYPES * (6 + 14));
    put(&file, "#~\0", 4);
    put(&file, strings, sizeof strings);
    PUT(&file, uint32_t, 0, 0, 1 << TL_TABLE_TYPE_REF | 1 << TL_TABLE_TYPE_DEF, 0, 0, 0, TYPES, TYPES);
    for (int row = 1; row <= TYPES; row++) PUT(&file, uint16_t, 0, base_name, 0);
    for (int row = 1; row <= TYPES; row++)
        PUT(&file, uint16_t, 0, 0, type_name, 0, (uint16_t)(row << 2 | 1), 1, 1);
    tl_bytes bytes = {file.items, file.count};
    return tl_read_type_table(test_arena(), &(tl_pe){.file = bytes, .metadata = bytes}, table);
}

static void names_cannot_far_outgrow_their_file(void) {
    tl_type_table table;
    CU_ASSERT(read_types_named(SHORT_NAME, SHORT_NAME, &table) && table.types.count == (size_t)2 * TYPES);
    CU_ASSERT(!read_types_named(LONG_NAME, SHORT_NAME, &table) && table.types.count < TYPES / 2);
    CU_ASSERT(!read_types_named(SHORT_NAME, LONG_NAME, &table) && table.types.count < TYPES + TYPES / 2);
}

SUITE(type_tables) {
    RUN(names_cannot_far_outgrow_their_file);
}
