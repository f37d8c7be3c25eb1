// What an assembly's metadata says about its types, and where its code builds objects.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

typedef enum {
    TL_SHAPE_CLASS,
    TL_SHAPE_FSHARP_RECORD, // Anonymous records and exceptions too.
    TL_SHAPE_FSHARP_UNION,
    TL_SHAPE_FSHARP_CASE, // A class nested in a union, for one of its cases.
} tl_type_shape;

typedef struct {
    const char *name;   // "Tagged`1"
    const char *space;  // The namespace; empty for a nested type.
    uint32_t enclosing; // TL_NONE at the top level.
    uint32_t first_method, method_count;
    tl_type_shape shape;
    bool is_struct, has_fields;
} tl_type_definition;

// A `newobj`, or a call to a method whose name starts with "New", as F# builds a union's case.
typedef struct {
    uint32_t method, il_offset;
    const char *assembly; // The one that defines the type; NULL for this one.
    const char *type;     // In full, without type arguments.
    const char *new_case; // What follows "New"; NULL for a `newobj`.
} tl_construction;

// An instruction that reads or writes some field.
typedef struct {
    uint32_t method, il_offset;
    uint32_t
        adding_offset; // Of the method's next call of Add, Enqueue or the like; TL_NONE if there is none.
    bool stores;
} tl_field_use;

typedef TL_ARRAY(tl_field_use) tl_field_uses;

// Types and methods are numbered as in the metadata, but from 0.
typedef struct {
    const char *origin;
    tl_bytes file;
    TL_ARRAY(tl_type_definition) types;
    // These, and the types' shapes, are read only for the user's own code.
    tl_string_array method_names;
    bool *is_generated; // By method: it has the CompilerGenerated attribute.
    TL_ARRAY(tl_construction) constructions;
} tl_assembly;

enum {
    TL_DEEPEST_NESTING = 64
};

// "Shop.Stage+Settled". NULL when there is no memory.
const char *tl_full_type_name(tl_arena *arena, const tl_assembly *assembly, uint32_t type);
// The same for `count` names, innermost first, in the namespace `space`.
const char *tl_join_type_name(tl_arena *arena, const char *space, const char *const *names, size_t count);
