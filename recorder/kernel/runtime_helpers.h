// Names the functions by which compiled code enters a stripped runtime. Their instructions tell what they are
// for, in every version: an allocator bumps a pointer, and a stub that prepares a method keeps its arguments.
#pragma once

#include "recorder/kernel/elf_file.h"

typedef struct {
    const char *name;   // One of model/frame_marks.h; NULL if the function is none of them.
    uint64_t slow_path; // The function that an allocator jumps to when it has no room; else 0.
} tl_runtime_helper;

// `code` is one function's, which is linked at `address`.
tl_runtime_helper tl_identify_helper(tl_bytes code, uint64_t address);
// Does nothing to a file that does not hold the runtime. `descriptor` is the file's. False when there is no
// memory.
bool tl_add_helper_symbols(tl_arena *arena, const tl_elf_file *file, int descriptor, tl_elf_symbols *symbols);
