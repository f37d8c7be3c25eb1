// Questions about the program's modules as a whole.
#pragma once

#include "analyzer/anchors/anchors.h"
#include "model/overview.h"
#include "readers/symbols/store.h"

// Reads the symbols and assemblies of all the user's own modules that the store knows of.
bool tl_load_own_program(tl_arena *arena, tl_symbol_store *store, tl_own_program *program);
// "Shop, Dapper and 3 more": the user's modules whose symbols were wanted in vain. NULL if
// none.
const char *tl_modules_without_symbols(tl_arena *arena, const tl_symbol_store *store);
// Looks for every module's symbols. The user's own modules come first, and the framework's last.
bool tl_list_modules(tl_arena *arena, tl_symbol_store *store, tl_module_list *modules);
