// Turns the types in ECMA-335 signatures (partition II, 23.2) into the words of a type table.
#pragma once

#include "base/map.h"
#include "model/type_table.h"
#include "readers/symbols/formats/metadata.h"

// The table must already have its definitions. Damage sets the metadata's `failed`.
typedef struct {
    tl_arena *arena, *scratch;
    tl_metadata *metadata;
    tl_type_table *table;
    tl_map references;  // From a TypeRef's row, or a built-in type's code, to the table's type.
    size_t name_budget; // The bytes left for the names of types.
} tl_signature_reader;

// False when there is no memory, or the name is over the budget.
bool tl_add_table_type(tl_signature_reader *reader, tl_table_type type);

// These append to the table's words, and return false when there is no memory.
// `signature` stays empty for a field that can hold no reference, such as a number or a pointer.
bool tl_read_field_type(tl_signature_reader *reader, tl_bytes blob, tl_signature *signature);
// `type` is a TypeDef, a TypeRef or a TypeSpec.
bool tl_read_supertype(tl_signature_reader *reader, tl_row type, tl_signature *signature);
