// A native library or program: its build id, where its code is loaded, and its functions' names.
#pragma once

#include "base/array.h"
#include "base/cursor.h"

#include <libelf.h>

typedef struct {
    uint64_t start, size; // As linked.
    const char *name;     // Mangled. It lives as long as the file is open.
    unsigned rank;        // Among the names of one address, the lowest is the best.
} tl_elf_symbol;

typedef TL_ARRAY(tl_elf_symbol) tl_elf_symbols;

enum {
    TL_BUILD_ID_TEXT_SIZE = 129
};

typedef struct {
    Elf *elf;                             // NULL when it is not an ELF file.
    char build_id[TL_BUILD_ID_TEXT_SIZE]; // In hexadecimal; empty when it has none.
} tl_elf_file;

// The descriptor or the bytes must last until the file is closed.
tl_elf_file tl_open_elf(int descriptor);
tl_elf_file tl_open_elf_image(char *bytes, size_t size);
void tl_close_elf(tl_elf_file *file);

typedef struct {
    uint64_t address, offset; // Where it is linked, and where it is in the file.
} tl_elf_segment;

// The executable segment that overlaps this part of the file.
bool tl_find_elf_code(const tl_elf_file *file, uint64_t offset, uint64_t size, tl_elf_segment *segment);
// Adds the file's functions, and keeps `symbols` in order. False when there is no memory.
bool tl_add_elf_symbols(tl_arena *arena, const tl_elf_file *file, tl_elf_symbols *symbols);
void tl_sort_elf_symbols(tl_elf_symbols *symbols);
// NULL for an address in no known function: in a stripped file, the nearest name would be a wrong one.
const tl_elf_symbol *tl_elf_symbol_at(const tl_elf_symbols *symbols, uint64_t address);
// The name as in the source. NULL when there is no memory.
const char *tl_demangle(tl_arena *arena, const char *name);
