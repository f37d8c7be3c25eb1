// The code that a live process has mapped: its bytes, its unwind rules and its native names.
#pragma once

#include "recorder/kernel/elf_file.h"
#include "recorder/kernel/live_stacks.h"
#include "recorder/kernel/unwind/unwinder.h"
#include "recorder/process/process.h"

typedef struct tl_mapped_file tl_mapped_file;

typedef struct {
    uint64_t start, end, offset;
    uint32_t id; // From 1, and never used again.
    const char *path;
    tl_mapped_file *file;
} tl_code_mapping;

typedef struct {
    tl_arena *arena;
    int pid, root, memory;
    tl_string_array symbol_folders;     // Further places for the symbols that were stripped from a file.
    TL_ARRAY(tl_code_mapping) mappings; // In order, and apart.
    TL_ARRAY(tl_mapped_file *) files;
    tl_live_stacks live_stacks;
    uint32_t last_id;
    bool code_was_replaced; // For the caller to clear.
} tl_address_space;

// What is known of an address in an ELF file.
typedef struct {
    const char *build_id;
    tl_elf_segment segment;
    uint64_t bias;               // What was added to the linked addresses.
    const tl_elf_symbol *symbol; // May be NULL.
} tl_native_place;

tl_address_space tl_open_address_space(tl_arena *arena, const tl_process *process);
void tl_close_address_space(tl_address_space *space);
// These fail only for lack of memory. A mapping's id and file are filled in.
bool tl_add_code_mapping(tl_address_space *space, tl_code_mapping mapping, uint64_t inode);
bool tl_read_code_mappings(tl_address_space *space);

// NULL when no code is mapped there.
const tl_code_mapping *tl_code_mapping_at(const tl_address_space *space, uint64_t address);
// False when it is not native code.
bool tl_find_native_place(tl_address_space *space, const tl_code_mapping *mapping, uint64_t address,
                          tl_native_place *place);
// Whether it is the runtime's copy of the code that every store of a reference calls.
bool tl_is_write_barrier(tl_address_space *space, const tl_code_mapping *mapping);
// `place` is NULL when it is not native code.
tl_unwind_rule tl_find_unwind_rule(tl_address_space *space, const tl_code_mapping *mapping,
                                   const tl_native_place *place, uint64_t address, bool is_return);
