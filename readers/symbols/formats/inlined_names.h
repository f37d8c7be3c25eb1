// The file in which a recording keeps the names of inlined methods whose assemblies it does not copy, and the
// names of what those call. docs/recording-format.md describes it.
#pragma once

#include "base/intern.h"
#include "base/text.h"
#include "model/symbols.h"

#define TL_INLINED_NAMES_FILE "inlined.names"

// A zeroed one is empty.
typedef struct {
    tl_intern_table keys;     // A PDB id and a token.
    TL_ARRAY(tl_bytes) lines; // What follows the token.
} tl_inlined_names;

typedef struct {
    tl_member_name name;
    tl_method_il il; // Its calls have only their offsets, names, and `is_virtual` and `is_last`.
} tl_listed_method;

// Adds a file, whose bytes are borrowed. Lines that make no sense are passed over.
bool tl_read_inlined_names(tl_arena *arena, tl_bytes file, tl_inlined_names *list);
// Leaves `found` zeroed if the method is not listed.
bool tl_find_listed_method(tl_arena *arena, const tl_inlined_names *list, const tl_module *module,
                           uint32_t method, tl_listed_method *found);

// These append to a file. A module's methods follow it.
bool tl_list_module(tl_arena *arena, tl_text *file, const tl_module *module);
bool tl_list_method(tl_arena *arena, tl_text *file, uint32_t method, const tl_listed_method *listed);
