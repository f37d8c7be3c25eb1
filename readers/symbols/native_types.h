// The names of a NativeAOT program's types. Its heap walks give only the address of each type's method table,
// which is a symbol of the program or of its .dbg file. A recording keeps those symbols as a list.
#pragma once

#include "readers/symbols/program_files.h"

typedef struct {
    uint64_t address;    // Relative to the program's image.
    const char *mangled; // NULL when it is not known.
} tl_native_type;

// Names the types from the first file that has a symbol for each of them, which shows that it is of the build
// that ran. Types that were made at run time lie outside the image, and stay nameless. `program` is its
// recorded path. False when the diag holds an error.
bool tl_find_native_types(tl_symbol_store *store, tl_arena *arena, const char *program, tl_native_type *types,
                          size_t count);
// Appends the list, if the store's program has such symbols.
bool tl_collect_native_types(tl_arena *arena, tl_symbol_store *store, tl_program_file_array *files);
