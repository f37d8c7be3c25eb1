// What a module's portable PDB says: its source documents, and where in them each piece of IL comes from.
#pragma once

#include "base/array.h"
#include "base/cursor.h"
#include "model/category.h"
#include "model/module.h"

typedef enum {
    TL_LANGUAGE_OTHER,
    TL_LANGUAGE_CSHARP,
    TL_LANGUAGE_FSHARP
} tl_language;

typedef struct {
    const char *path; // On the machine that built it.
    tl_language language;
    tl_bytes checksum; // Its size tells the algorithm. Empty when there is none.
    tl_bytes embedded; // The source as the PDB stores it. Empty when it does not.
} tl_document;

typedef struct {
    uint32_t il_offset, document;
    uint32_t line, end_line; // 0 for a hidden point.
    uint16_t column, end_column;
} tl_sequence_point;

typedef enum {
    TL_SYMBOLS_LOADED,
    TL_SYMBOLS_FRAMEWORK, // .NET or FSharp.Core, whose PDBs are not expected.
    TL_SYMBOLS_NO_ID,     // The capture gives nothing to check a PDB against.
    TL_SYMBOLS_MISSING,
    TL_SYMBOLS_OTHER_BUILD,
    TL_SYMBOLS_WINDOWS_PDB,
    TL_SYMBOLS_DAMAGED,
} tl_symbol_status;

typedef struct {
    tl_symbol_status status;
    const char *origin; // The file that was used or refused; NULL if there was none.
    bool is_embedded;   // `origin` is the assembly.
    tl_category owner;  // See dotnet/ownership.h.
    bool is_own;        // They are loaded, and the code is the user's.

    // The rest is empty unless the status is TL_SYMBOLS_LOADED.
    tl_bytes file;
    bool has_entry_point;
    tl_bytes source_link; // JSON.
    TL_ARRAY(tl_document) documents;
    TL_ARRAY(tl_sequence_point) points; // Method after method, each in IL order.
    tl_u32_array method_ends;           // Where each method's points end.
} tl_symbols;

// An instruction that calls a method or a constructor, or throws: that calls the runtime.
typedef struct {
    uint32_t il_offset;
    const char *name; // Without its type; NULL for a throw.
} tl_call;

typedef TL_ARRAY(tl_call) tl_call_array;

// How an analysis asks for a module's symbols at the moment it needs them. A zeroed one finds none.
typedef struct {
    const tl_symbols *(*find)(void *context, const tl_module *module); // NULL when the diag holds an error.
    // A method's calls in IL order; none if its assembly is not at hand. False when the diag holds an error.
    bool (*list_calls)(void *context, const tl_module *module, uint32_t method, tl_call_array *calls);
    void *context;
} tl_symbol_finder;

typedef struct {
    const tl_sequence_point *items;
    size_t count;
} tl_method_points;

// A metadata token is a table's number in the top byte and a row, counted from 1, below it.
enum {
    TL_TOKEN_TYPE = 0x02000000,
    TL_TOKEN_METHOD = 0x06000000,
    TL_TOKEN_ROW_MASK = 0x00ffffff
};

// The row counted from 0; TL_NONE for a token of another table, or with no row.
static inline uint32_t tl_token_index(uint32_t token, uint32_t table) {
    return (token & ~(uint32_t)TL_TOKEN_ROW_MASK) == table ? (token & TL_TOKEN_ROW_MASK) - 1 : TL_NONE;
}

// `method` counts from 0. A method that is not there has no points.
tl_method_points tl_points_of(const tl_symbols *symbols, uint32_t method);
// The method's topmost visible point; NULL when it has none.
const tl_sequence_point *tl_first_point(tl_method_points points);
// The visible point in force at the offset: for hidden code the one before it, or else the one after.
const tl_sequence_point *tl_point_at(tl_method_points points, uint32_t il_offset);

// As scripts see it: "loaded", "other_build".
const char *tl_symbol_status_name(tl_symbol_status status);
