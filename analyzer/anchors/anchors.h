// The source line that stands for a type of the user's own.
#pragma once

#include "base/intern.h"
#include "model/assembly.h"
#include "model/source.h"

typedef struct {
    const char *name;
    const tl_symbols *symbols;
    const tl_assembly *assembly;
} tl_own_module;

typedef struct {
    const char *file; // NULL when there is no such line.
    uint32_t line, column;
} tl_source_line;

typedef TL_ARRAY(tl_source_line) tl_source_line_array;

typedef struct {
    tl_source_line at;
    const char *new_case;
    uint32_t next; // For the same type.
} tl_building_site;

// Where a program's code builds each type. A zeroed one is empty.
typedef struct {
    tl_intern_table types;
    tl_u32_array first_sites;
    TL_ARRAY(tl_building_site) sites;
} tl_building_sites;

// All of a process's own code that has both symbols and an assembly.
typedef struct {
    TL_ARRAY(tl_own_module) modules;
    tl_building_sites sites;
} tl_own_program;

// `point` may be NULL.
tl_source_line tl_line_of_point(const tl_symbols *symbols, const tl_sequence_point *point);

// NULL when there is none of the name.
const tl_own_module *tl_find_own_module(const tl_own_program *program, const char *name);

bool tl_add_building_sites(tl_arena *arena, const tl_own_module *module, tl_building_sites *sites);
// The distinct lines that build the type, the lowest first.
bool tl_lines_that_build(tl_arena *arena, const tl_building_sites *sites, const tl_own_module *module,
                         uint32_t type, tl_source_line_array *lines);

typedef enum {
    TL_ANCHOR_NEVER,       // An F# struct, or a union's case without fields: it is no suspect either.
    TL_ANCHOR_AT_MEMBER,   // At the given line.
    TL_ANCHOR_ABOVE,       // At the declaration above the given line: see tl_find_declaration().
    TL_ANCHOR_WHERE_BUILT, // See tl_lines_that_build(). The given line, if any, will do when none does.
} tl_anchor_kind;

tl_anchor_kind tl_anchor_of(const tl_own_module *module, uint32_t type, tl_source_line *line);
// The nearest line at or above `first` that declares the C# type, or opens the lambda that the compiler made
// it for; that of `first` if none does.
uint32_t tl_find_declaration(const tl_source *source, const char *type_name, tl_source_line first);
// The line in an F# closure's name, as in "fee@16-2"; 0 for any other type.
uint32_t tl_line_in_name(const char *type_name);
