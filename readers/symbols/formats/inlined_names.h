// The file in which a recording keeps the names of inlined methods whose assemblies it does not copy.
// It is text. A line "module", PDB id, name opens a module; each line after it is a token in hexadecimal, a
// type and a method. Fields are separated by tabs.
#pragma once

#include "base/intern.h"
#include "base/text.h"
#include "model/symbols.h"

#define TL_INLINED_NAMES_FILE "inlined.names"

// A zeroed one is empty.
typedef struct {
    tl_intern_table keys; // A PDB id and a token.
    TL_ARRAY(tl_member_name) names;
} tl_inlined_names;

// Adds a file's names, and passes over lines that make no sense. False when there is no memory.
bool tl_read_inlined_names(tl_arena *arena, tl_bytes file, tl_inlined_names *list);
// NULL when it is not listed.
const tl_member_name *tl_listed_name(const tl_inlined_names *list, const tl_module *module, uint32_t token);

bool tl_list_module(tl_arena *arena, tl_text *file, const tl_module *module);
bool tl_list_name(tl_arena *arena, tl_text *file, uint32_t token, tl_member_name name);
