// From --symbols and --source to a symbol store.
#pragma once

#include "analyzer/anchors/anchors.h"
#include "cli/arguments.h"
#include "model/table.h"
#include "readers/symbols/store.h"

// clang-format off
#define TL_SYMBOL_OPTIONS \
    {"symbols", 0, "DIR", "Also look here and below for the program's assemblies and PDBs; may be repeated"}, \
    {"source", 0, "DIR", "Also look here and below for its source files; may be repeated"}
// clang-format on
// For a command without tl_profile_options, which has them too.
extern const tl_option tl_symbol_options[];

// NULL on failure.
tl_symbol_store *tl_open_symbol_store(tl_cli *cli, tl_arena *arena);
// Reads the symbols and assemblies of all the user's own modules that the store knows of.
bool tl_load_own_program(tl_arena *arena, tl_symbol_store *store, tl_own_program *program);
// "Shop, Dapper and 3 more": the modules outside the framework whose symbols were wanted in vain. NULL if
// none.
const char *tl_modules_without_symbols(tl_arena *arena, const tl_symbol_store *store);
// Looks for every module's symbols, and gives a row for each: the user's own first. The framework's modules
// without symbols are counted in `framework_modules` instead, unless that is NULL.
tl_table tl_module_table(tl_arena *arena, tl_symbol_store *store, size_t *framework_modules);
