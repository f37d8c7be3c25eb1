// From --symbols and --source to a symbol store.
#pragma once

#include "cli/arguments.h"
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
