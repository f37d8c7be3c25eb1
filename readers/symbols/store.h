// Finds a program's PDBs, assemblies and sources when they are first asked for, and checks that they are the
// ones that ran. It looks in the recording, in the folders that the user named, beside the capture, and at
// the recorded path. The store and its results live in its arena.
#pragma once

#include "model/assembly.h"
#include "model/source.h"
#include "readers/input/inputs.h"
#include "readers/symbols/formats/pe.h"

typedef struct tl_symbol_store tl_symbol_store;

tl_symbol_store *tl_symbol_store_new(tl_arena *arena);

// Say where to look before the first search. Strings are borrowed.
bool tl_symbol_store_add_symbols(tl_symbol_store *store, const char *folder_or_file);
bool tl_symbol_store_add_sources(tl_symbol_store *store, const char *folder);
// A command-line operand: a capture, a recording or "-".
bool tl_symbol_store_add_capture(tl_symbol_store *store, const char *path);
// Reads the input if it is a symbol or source file in an archive, and otherwise leaves it alone.
bool tl_symbol_store_add_member(tl_symbol_store *store, const tl_input *input);
// Where the recorded machine's "/" is, as for a process in a container.
void tl_symbol_store_set_root(tl_symbol_store *store, const char *root);
// All the modules of a process: they tell its own code from its packages. `command_line` may be NULL.
bool tl_symbol_store_add_modules(tl_symbol_store *store, const tl_module_array *modules,
                                 const char *command_line);

// Has the store look again for what it did not find, if a recording has gained files since. Results that
// depend on the earlier answers must be dropped.
void tl_symbol_store_retry_missing(tl_symbol_store *store);

// The result's status tells whether there are any. A refused PDB is a warning. NULL when the diag holds an
// error.
const tl_symbols *tl_find_symbols(tl_symbol_store *store, const tl_module *module);
tl_symbol_finder tl_symbol_finder_of(tl_symbol_store *store);
// These two give NULL when the file is not found, or the diag holds an error.
const tl_pe *tl_find_image(tl_symbol_store *store, const tl_module *module);
const tl_assembly *tl_find_assembly(tl_symbol_store *store, const tl_module *module);

// The distinct modules that the store has been told of or asked about.
size_t tl_symbol_store_count(const tl_symbol_store *store);
tl_module_symbols tl_symbol_store_module(const tl_symbol_store *store, size_t index);

// The source of a document of any symbols found so far. An edited one is a warning. NULL when the diag holds
// an error.
const tl_source *tl_find_source(tl_symbol_store *store, const char *path);
