// The tables and heaps of ECMA-335 metadata (partition II, chapter 24), which assemblies and portable PDBs
// share. Whatever lies out of bounds reads as zero or empty and sets `failed`, which sticks.
#pragma once

#include "base/cursor.h"

typedef enum {
    TL_TABLE_TYPE_REF = 0x01,
    TL_TABLE_TYPE_DEF = 0x02,
    TL_TABLE_FIELD = 0x04,
    TL_TABLE_METHOD_POINTER = 0x05,
    TL_TABLE_METHOD_DEF = 0x06,
    TL_TABLE_MEMBER_REF = 0x0a,
    TL_TABLE_CUSTOM_ATTRIBUTE = 0x0c,
    TL_TABLE_TYPE_SPEC = 0x1b,
    TL_TABLE_ASSEMBLY_REF = 0x23,
    TL_TABLE_NESTED_CLASS = 0x29,
    TL_TABLE_METHOD_SPEC = 0x2b,
    TL_TABLE_DOCUMENT = 0x30,
    TL_TABLE_METHOD_DEBUG = 0x31,
    TL_TABLE_CUSTOM_DEBUG = 0x37,
    TL_TABLE_LIMIT = 0x40
} tl_metadata_table;

enum {
    TL_MOST_COLUMNS = 9
};

typedef struct {
    const uint8_t *rows;
    uint32_t count;
    uint8_t offsets[TL_MOST_COLUMNS + 1]; // Of each column, then the row's size from there on.
} tl_metadata_rows;

typedef struct {
    tl_bytes strings, blobs, guids;
    tl_bytes pdb; // The #Pdb stream; empty in an assembly.
    tl_metadata_rows tables[TL_TABLE_LIMIT];
    bool failed;
} tl_metadata;

// A row of any table, counted from 1. Row 0 is "none".
typedef struct {
    uint32_t table, row;
} tl_row;

// False when the bytes are not well-formed metadata. They are borrowed.
bool tl_open_metadata(tl_metadata *metadata, tl_bytes bytes);

uint32_t tl_metadata_value(tl_metadata *metadata, tl_row row, unsigned column);
// For a column that holds a coded index.
tl_row tl_metadata_link(tl_metadata *metadata, tl_row row, unsigned column);
const char *tl_metadata_string(tl_metadata *metadata, tl_row row, unsigned column);
// All zeros when the column is nil.
const uint8_t *tl_metadata_guid(tl_metadata *metadata, tl_row row, unsigned column);
tl_bytes tl_metadata_blob(tl_metadata *metadata, tl_row row, unsigned column);
tl_bytes tl_metadata_blob_at(tl_metadata *metadata, uint32_t offset);

// The variable-length integers of signatures and blobs.
uint32_t tl_read_compressed(tl_cursor *cursor);
int32_t tl_read_compressed_signed(tl_cursor *cursor);
