// A managed PE file as it lies on disk, IL-only or ReadyToRun.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

typedef struct {
    tl_bytes file, sections, cli_header, metadata, debug_directory;
    uint16_t machine;
} tl_pe;

// False when the bytes are no managed PE file. They are borrowed.
bool tl_open_pe(tl_pe *pe, tl_bytes file);
// From a relative virtual address to the end of its section; a failed cursor when it is in none.
tl_cursor tl_pe_at(const tl_pe *pe, uint32_t address);
// Whether the file was built together with the PDB of this id.
bool tl_pe_has_id(const tl_pe *pe, const uint8_t *pdb_guid);
bool tl_pe_has_embedded_pdb(const tl_pe *pe);
// False when it is damaged, or there is no memory.
bool tl_pe_embedded_pdb(tl_arena *arena, const tl_pe *pe, tl_bytes *pdb);
