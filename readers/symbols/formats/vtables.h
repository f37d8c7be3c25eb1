// The tables of virtual methods among the symbols of a NativeAOT program, which is a 64-bit ELF file.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

typedef struct {
    uint64_t address; // As linked.
    const char *name; // Its type's, mangled. It points into the file.
} tl_vtable;

typedef TL_ARRAY(tl_vtable) tl_vtable_array;

// In order of address. Any other file has none. False when there is no memory.
bool tl_read_vtables(tl_arena *arena, tl_bytes file, tl_vtable_array *vtables);
