#include "readers/symbols/formats/metadata.h"

#include "base/array.h"

enum {
    METADATA_SIGNATURE = 0x424a5342, // "BSJB"
    MOST_ROWS = 0x00ffffff,
    LONGEST_STRING = 4096,
    NO_TABLE = TL_TABLE_LIMIT - 1,
    // Flags in the header of the table stream.
    WIDE_STRINGS = 0x01,
    WIDE_GUIDS = 0x02,
    WIDE_BLOBS = 0x04,
    EXTRA_DATA = 0x40,
};

// What a column holds. A list of columns ends with 0.
enum {
    U16 = 1,
    U32,
    STRING,
    GUID,
    BLOB,
    TYPE_DEF_OR_REF,
    HAS_CONSTANT,
    HAS_ATTRIBUTE,
    HAS_MARSHAL,
    HAS_SECURITY,
    MEMBER_PARENT,
    HAS_SEMANTICS,
    METHOD_DEF_OR_REF,
    MEMBER_FORWARDED,
    IMPLEMENTATION,
    ATTRIBUTE_TYPE,
    RESOLUTION_SCOPE,
    TYPE_OR_METHOD,
    HAS_DEBUG_INFO,
    FIRST_INDEX
};
#define INDEX(table) (FIRST_INDEX + (table))

#define ATTRIBUTE_OWNERS                                                                                     \
    0x06, 0x04, 0x01, 0x02, 0x08, 0x09, 0x0a, 0x00, 0x0e, 0x17, 0x14, 0x11, 0x1a, 0x1b, 0x20, 0x23, 0x26,    \
        0x27, 0x28, 0x2a, 0x2c, 0x2b

static const struct {
    uint8_t tag_bits, count, tables[27];
} coded_indices[FIRST_INDEX] = {
    [TYPE_DEF_OR_REF] = {2, 3, {0x02, 0x01, 0x1b}},
    [HAS_CONSTANT] = {2, 3, {0x04, 0x08, 0x17}},
    [HAS_ATTRIBUTE] = {5, 22, {ATTRIBUTE_OWNERS}},
    [HAS_MARSHAL] = {1, 2, {0x04, 0x08}},
    [HAS_SECURITY] = {2, 3, {0x02, 0x06, 0x20}},
    [MEMBER_PARENT] = {3, 5, {0x02, 0x01, 0x1a, 0x06, 0x1b}},
    [HAS_SEMANTICS] = {1, 2, {0x14, 0x17}},
    [METHOD_DEF_OR_REF] = {1, 2, {0x06, 0x0a}},
    [MEMBER_FORWARDED] = {1, 2, {0x04, 0x06}},
    [IMPLEMENTATION] = {2, 3, {0x26, 0x23, 0x27}},
    [ATTRIBUTE_TYPE] = {3, 4, {NO_TABLE, NO_TABLE, 0x06, 0x0a}},
    [RESOLUTION_SCOPE] = {2, 4, {0x00, 0x1a, 0x23, 0x01}},
    [TYPE_OR_METHOD] = {1, 2, {0x02, 0x06}},
    [HAS_DEBUG_INFO] = {5, 27, {ATTRIBUTE_OWNERS, 0x30, 0x32, 0x33, 0x34, 0x35}},
};

// Every table is listed, because each one's size decides where the next begins.
static const uint8_t schema[TL_TABLE_LIMIT][TL_MOST_COLUMNS] = {
    [0x00] = {U16, STRING, GUID, GUID, GUID},                                  // Module
    [0x01] = {RESOLUTION_SCOPE, STRING, STRING},                               // TypeRef
    [0x02] = {U32, STRING, STRING, TYPE_DEF_OR_REF, INDEX(0x04), INDEX(0x06)}, // TypeDef
    [0x03] = {INDEX(0x04)},                                                    // FieldPtr
    [0x04] = {U16, STRING, BLOB},                                              // Field
    [0x05] = {INDEX(0x06)},                                                    // MethodPtr
    [0x06] = {U32, U16, U16, STRING, BLOB, INDEX(0x08)},                       // MethodDef
    [0x07] = {INDEX(0x08)},                                                    // ParamPtr
    [0x08] = {U16, U16, STRING},                                               // Param
    [0x09] = {INDEX(0x02), TYPE_DEF_OR_REF},                                   // InterfaceImpl
    [0x0a] = {MEMBER_PARENT, STRING, BLOB},                                    // MemberRef
    [0x0b] = {U16, HAS_CONSTANT, BLOB},                                        // Constant
    [0x0c] = {HAS_ATTRIBUTE, ATTRIBUTE_TYPE, BLOB},                            // CustomAttribute
    [0x0d] = {HAS_MARSHAL, BLOB},                                              // FieldMarshal
    [0x0e] = {U16, HAS_SECURITY, BLOB},                                        // DeclSecurity
    [0x0f] = {U16, U32, INDEX(0x02)},                                          // ClassLayout
    [0x10] = {U32, INDEX(0x04)},                                               // FieldLayout
    [0x11] = {BLOB},                                                           // StandAloneSig
    [0x12] = {INDEX(0x02), INDEX(0x14)},                                       // EventMap
    [0x13] = {INDEX(0x14)},                                                    // EventPtr
    [0x14] = {U16, STRING, TYPE_DEF_OR_REF},                                   // Event
    [0x15] = {INDEX(0x02), INDEX(0x17)},                                       // PropertyMap
    [0x16] = {INDEX(0x17)},                                                    // PropertyPtr
    [0x17] = {U16, STRING, BLOB},                                              // Property
    [0x18] = {U16, INDEX(0x06), HAS_SEMANTICS},                                // MethodSemantics
    [0x19] = {INDEX(0x02), METHOD_DEF_OR_REF, METHOD_DEF_OR_REF},              // MethodImpl
    [0x1a] = {STRING},                                                         // ModuleRef
    [0x1b] = {BLOB},                                                           // TypeSpec
    [0x1c] = {U16, MEMBER_FORWARDED, STRING, INDEX(0x1a)},                     // ImplMap
    [0x1d] = {U32, INDEX(0x04)},                                               // FieldRVA
    [0x1e] = {U32, U32},                                                       // EncLog
    [0x1f] = {U32},                                                            // EncMap
    [0x20] = {U32, U16, U16, U16, U16, U32, BLOB, STRING, STRING},             // Assembly
    [0x21] = {U32},                                                            // AssemblyProcessor
    [0x22] = {U32, U32, U32},                                                  // AssemblyOS
    [0x23] = {U16, U16, U16, U16, U32, BLOB, STRING, STRING, BLOB},            // AssemblyRef
    [0x24] = {U32, INDEX(0x23)},                                               // AssemblyRefProcessor
    [0x25] = {U32, U32, U32, INDEX(0x23)},                                     // AssemblyRefOS
    [0x26] = {U32, STRING, BLOB},                                              // File
    [0x27] = {U32, U32, STRING, STRING, IMPLEMENTATION},                       // ExportedType
    [0x28] = {U32, U32, STRING, IMPLEMENTATION},                               // ManifestResource
    [0x29] = {INDEX(0x02), INDEX(0x02)},                                       // NestedClass
    [0x2a] = {U16, U16, TYPE_OR_METHOD, STRING},                               // GenericParam
    [0x2b] = {METHOD_DEF_OR_REF, BLOB},                                        // MethodSpec
    [0x2c] = {INDEX(0x2a), TYPE_DEF_OR_REF},                                   // GenericParamConstraint
    [0x30] = {BLOB, GUID, BLOB, GUID},                                         // Document
    [0x31] = {INDEX(0x30), BLOB},                                              // MethodDebugInformation
    [0x32] = {INDEX(0x06), INDEX(0x35), INDEX(0x33), INDEX(0x34), U32, U32},   // LocalScope
    [0x33] = {U16, U16, STRING},                                               // LocalVariable
    [0x34] = {STRING, BLOB},                                                   // LocalConstant
    [0x35] = {INDEX(0x35), BLOB},                                              // ImportScope
    [0x36] = {INDEX(0x06), INDEX(0x06)},                                       // StateMachineMethod
    [0x37] = {HAS_DEBUG_INFO, GUID, BLOB},                                     // CustomDebugInformation
};

static uint32_t read_compressed(tl_cursor *cursor, unsigned *bits) {
    uint32_t value = tl_read_u8(cursor);
    *bits = value < 0x80 ? 7 : value < 0xc0 ? 14 : 29;
    if (value >= 0xe0) tl_cursor_fail(cursor);
    for (unsigned have = 8; have < *bits; have += 8) value = value << 8 | tl_read_u8(cursor);
    return cursor->failed ? 0 : value & ((1U << *bits) - 1);
}

uint32_t tl_read_compressed(tl_cursor *cursor) {
    unsigned bits;
    return read_compressed(cursor, &bits);
}

int32_t tl_read_compressed_signed(tl_cursor *cursor) {
    unsigned bits;
    uint32_t rotated = read_compressed(cursor, &bits); // The sign is the lowest bit.
    return (int32_t)(rotated >> 1) - (int32_t)((rotated & 1) << (bits - 1));
}

static bool is_wide(unsigned column, unsigned heap_flags, const uint32_t *row_counts) {
    if (column >= FIRST_INDEX) return row_counts[column - FIRST_INDEX] > UINT16_MAX;
    for (unsigned i = 0; i < coded_indices[column].count; i++)
        if (row_counts[coded_indices[column].tables[i]] >> (16 - coded_indices[column].tag_bits)) return true;
    return column == U32 || (column == STRING && heap_flags & WIDE_STRINGS) ||
           (column == GUID && heap_flags & WIDE_GUIDS) || (column == BLOB && heap_flags & WIDE_BLOBS);
}

static void read_row_counts(tl_cursor *cursor, uint64_t present, uint32_t *row_counts) {
    for (unsigned table = 0; table < TL_TABLE_LIMIT; table++) {
        if (!(present >> table & 1)) continue;
        row_counts[table] = tl_read_u32(cursor);
        if (row_counts[table] > MOST_ROWS || (row_counts[table] && !schema[table][0])) tl_cursor_fail(cursor);
    }
}

static bool locate_tables(tl_metadata *metadata, tl_cursor cursor) {
    uint32_t row_counts[TL_TABLE_LIMIT] = {0};
    if (metadata->pdb.size) { // A PDB's columns point into its assembly's tables too.
        tl_cursor pdb = tl_cursor_from(metadata->pdb, 24);
        uint64_t referenced = tl_read_u64(&pdb);
        read_row_counts(&pdb, referenced, row_counts);
        if (pdb.failed) return false;
    }
    tl_take(&cursor, 6); // Reserved, and the version.
    unsigned heap_flags = tl_read_u8(&cursor);
    tl_read_u8(&cursor);
    uint64_t present = tl_read_u64(&cursor);
    tl_read_u64(&cursor); // Which tables are sorted.
    read_row_counts(&cursor, present, row_counts);
    if (heap_flags & EXTRA_DATA) tl_read_u32(&cursor);

    for (unsigned table = 0; table < TL_TABLE_LIMIT; table++) {
        if (!(present >> table & 1)) continue;
        tl_metadata_rows *rows = &metadata->tables[table];
        for (unsigned i = 0; i < TL_MOST_COLUMNS; i++) {
            unsigned column = schema[table][i];
            int size = !column ? 0 : is_wide(column, heap_flags, row_counts) ? 4 : 2;
            rows->offsets[i + 1] = (uint8_t)(rows->offsets[i] + size);
        }
        rows->count = row_counts[table];
        rows->rows = tl_take(&cursor, (uint64_t)rows->count * rows->offsets[TL_MOST_COLUMNS]);
    }
    return !cursor.failed;
}

bool tl_open_metadata(tl_metadata *metadata, tl_bytes bytes) {
    *metadata = (tl_metadata){0};
    tl_cursor cursor = tl_cursor_from(bytes, 0);
    if (tl_read_u32(&cursor) != METADATA_SIGNATURE) return false;
    tl_take(&cursor, 8);                    // The version, and a reserved field.
    tl_take(&cursor, tl_read_u32(&cursor)); // The version as text.
    tl_read_u16(&cursor);                   // Flags.
    tl_bytes tables = {0};
    for (unsigned left = tl_read_u16(&cursor); left; left--) {
        uint32_t offset = tl_read_u32(&cursor), size = tl_read_u32(&cursor);
        size_t length = strnlen((const char *)cursor.at, tl_left(&cursor));
        const char *name = (const char *)tl_take(&cursor, (length + 4) & ~(size_t)3);
        tl_cursor stream = tl_cursor_within(bytes, offset, size);
        if (!name || stream.failed) return false;
        if (strcmp(name, "#~") == 0 || strcmp(name, "#-") == 0) tables = tl_rest(&stream);
        if (strcmp(name, "#Strings") == 0) metadata->strings = tl_rest(&stream);
        if (strcmp(name, "#Blob") == 0) metadata->blobs = tl_rest(&stream);
        if (strcmp(name, "#GUID") == 0) metadata->guids = tl_rest(&stream);
        if (strcmp(name, "#Pdb") == 0) metadata->pdb = tl_rest(&stream);
    }
    return locate_tables(metadata, tl_cursor_from(tables, 0));
}

uint32_t tl_metadata_value(tl_metadata *metadata, tl_row row, unsigned column) {
    const tl_metadata_rows *rows = &metadata->tables[row.table];
    if (!row.row || row.row > rows->count) {
        metadata->failed = true;
        return 0;
    }
    const uint8_t *cell =
        rows->rows + (size_t)(row.row - 1) * rows->offsets[TL_MOST_COLUMNS] + rows->offsets[column];
    return rows->offsets[column + 1] - rows->offsets[column] == 4 ? tl_load_u32(cell) : tl_load_u16(cell);
}

tl_row tl_metadata_link(tl_metadata *metadata, tl_row row, unsigned column) {
    uint32_t value = tl_metadata_value(metadata, row, column);
    unsigned kind = schema[row.table][column], tag_bits = coded_indices[kind].tag_bits;
    uint32_t tag = value & ((1U << tag_bits) - 1);
    return (tl_row){tag < coded_indices[kind].count ? coded_indices[kind].tables[tag] : NO_TABLE,
                    value >> tag_bits};
}

const char *tl_metadata_string(tl_metadata *metadata, tl_row row, unsigned column) {
    tl_cursor cursor = tl_cursor_from(metadata->strings, tl_metadata_value(metadata, row, column));
    if (memchr(cursor.at, 0, TL_MIN(tl_left(&cursor), LONGEST_STRING))) return (const char *)cursor.at;
    metadata->failed = true;
    return "";
}

const uint8_t *tl_metadata_guid(tl_metadata *metadata, tl_row row, unsigned column) {
    static const uint8_t nil[TL_GUID_SIZE] = {0};
    uint64_t index = tl_metadata_value(metadata, row, column);
    if (!index) return nil;
    tl_cursor cursor = tl_cursor_within(metadata->guids, (index - 1) * TL_GUID_SIZE, TL_GUID_SIZE);
    metadata->failed |= cursor.failed;
    return cursor.failed ? nil : cursor.at;
}

tl_bytes tl_metadata_blob_at(tl_metadata *metadata, uint32_t offset) {
    tl_cursor cursor = tl_cursor_from(metadata->blobs, offset);
    tl_cursor blob = tl_take_cursor(&cursor, offset ? tl_read_compressed(&cursor) : 0);
    metadata->failed |= blob.failed;
    return tl_rest(&blob);
}

tl_bytes tl_metadata_blob(tl_metadata *metadata, tl_row row, unsigned column) {
    return tl_metadata_blob_at(metadata, tl_metadata_value(metadata, row, column));
}
