// Single rows of an assembly's metadata, looked up by token without reading the rest.
#pragma once

#include "model/symbols.h"
#include "readers/symbols/formats/metadata.h"
#include "readers/symbols/formats/pe.h"

static inline tl_row tl_row_of(uint32_t token) {
    return (tl_row){token >> 24, token & TL_TOKEN_ROW_MASK};
}

static inline bool tl_is_method_row(tl_row row) {
    return row.table == TL_TABLE_METHOD_DEF || row.table == TL_TABLE_MEMBER_REF;
}

// For a MethodDef or a MemberRef.
const char *tl_name_of_method(tl_metadata *metadata, tl_row method);
// The type that declares a MethodDef, a Field or a MemberRef, without its type arguments. No row if unknown.
tl_row tl_declaring_type(tl_metadata *metadata, tl_row member);
// A generic instance gives its generic type, and any other specification no row.
tl_row tl_without_arguments(tl_metadata *metadata, tl_row type);
// The top-level TypeDef that this one is nested in, or itself.
tl_row tl_outermost_type(tl_metadata *metadata, tl_row type);
// The instructions of a MethodDef; none if it has no IL.
tl_cursor tl_code_of(const tl_pe *pe, tl_metadata *metadata, tl_row method);

// The name stays NULL if there is no such method. False when there is no
// memory.
bool tl_name_method(tl_arena *arena, tl_metadata *metadata, uint32_t method, tl_member_name *name);
