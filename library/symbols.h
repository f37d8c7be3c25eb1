// Questions about the program's modules as a whole.
#pragma once

#include "analyzer/anchors/anchors.h"
#include "model/table.h"
#include "readers/symbols/store.h"

// Reads the symbols and assemblies of all the user's own modules that the store knows of.
bool tl_load_own_program(tl_arena *arena, tl_symbol_store *store, tl_own_program *program);
// "Shop, Dapper and 3 more": the modules outside the framework whose symbols were wanted in vain. NULL if
// none.
const char *tl_modules_without_symbols(tl_arena *arena, const tl_symbol_store *store);
// Looks for every module's symbols, and gives a row for each: the user's own first. The framework's modules
// without symbols are counted in `framework_modules` instead, unless that is NULL.
tl_table tl_module_table(tl_arena *arena, tl_symbol_store *store, size_t *framework_modules);
