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

// The class that F# makes of a lambda.
typedef struct {
    const char *name; // "total@24-1"; NULL for no closure.
    uint32_t first_method, end_method;
} tl_closure;

// An instruction that calls a method or a constructor, or a throw, which calls the runtime.
typedef struct {
    uint32_t il_offset;
    const char *name; // NULL for a throw.
    const char *type; // Without namespace, enclosing types or arguments; empty when not known.
    uint32_t method;  // TL_NONE unless this assembly defines it.
    bool is_virtual;
    bool is_last;                   // A return follows, so it may be made as a tail call.
    tl_closure closure;             // The first among its arguments.
    uint32_t idle_from, idle_until; // Between these offsets, nothing else is computed.
} tl_call;

typedef TL_ARRAY(tl_call) tl_call_array;

typedef struct {
    uint32_t size;       // 0 when the IL is not at hand.
    tl_call_array calls; // In IL order.
} tl_method_il;

typedef struct {
    const char *type; // In full, without arguments; NULL when the method's name is not known.
    const char *method;
} tl_member_name;

// Which IL offset each part of a body's native code came from. The entries are in no order.
typedef struct {
    uint64_t method_id, rejit_id;
    int64_t time;
    uint32_t count;
    const int32_t *il_offsets; // -1 is none, -2 the prolog, -3 an epilog.
    const uint32_t *native_offsets;
} tl_il_map;

// How an analysis asks about a module at the moment it needs to. A zeroed one finds nothing. Methods count
// from 0. What is not at hand stays empty, and the result is false or NULL only when the diag holds an error.
// Answers live in `arena`, or in the files that the finder keeps open.
typedef struct {
    const tl_symbols *(*find)(void *context, const tl_module *module);
    bool (*read_il)(void *context, tl_arena *arena, const tl_module *module, uint32_t method,
                    tl_method_il *il);
    bool (*name_method)(void *context, tl_arena *arena, const tl_module *module, uint32_t method,
                        tl_member_name *name);
    // The row of the top-level type that holds the method; 0 when not known.
    uint32_t (*outermost_type)(void *context, const tl_module *module, uint32_t method);
    // These two are for precompiled code, whose addresses are relative to its image. The first gives TL_NONE
    // for a method without such code.
    uint32_t (*precompiled_entry)(void *context, const tl_module *module, uint32_t method);
    bool (*read_precompiled_map)(void *context, tl_arena *arena, const tl_module *module, uint32_t address,
                                 tl_il_map *map);
    void *context;
} tl_symbol_finder;

typedef struct {
    const tl_sequence_point *items;
    size_t count;
} tl_method_points;

typedef struct {
    const tl_module *module;
    const tl_symbols *symbols; // NULL when they were never asked for.
} tl_module_symbols;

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
// The offset of the next visible point after this one; TL_NONE when there is none.
uint32_t tl_end_of_statement(tl_method_points points, uint32_t il_offset);

// As scripts see it: "loaded", "other_build".
const char *tl_symbol_status_name(tl_symbol_status status);
