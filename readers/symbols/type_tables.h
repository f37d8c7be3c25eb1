// A module's type table, from its assembly or from the copy that a recording keeps.
#pragma once

#include "model/type_table.h"
#include "readers/symbols/store.h"

// "types/System.Linq.1a2b3c4d.types": its place in a recording. NULL when there is no memory.
const char *tl_types_file_path(tl_arena *arena, const tl_module *module);
// It lasts as long as the store. NULL when there is none, or the diag holds an error.
const tl_type_table *tl_find_type_table(tl_symbol_store *store, const tl_module *module);
