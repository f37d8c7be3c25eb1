// The precompiled code of a ReadyToRun image: where a method begins, and which IL its code came from.
#pragma once

#include "model/symbols.h"
#include "readers/symbols/formats/pe.h"

typedef struct {
    uint16_t major;
    tl_bytes functions;                 // Sorted by their first field, the address.
    tl_cursor entry_points, debug_info; // Each up to the end of the image's section.
    tl_bytes file;
    size_t function_size;
} tl_ready_to_run;

// False when the image has no precompiled code of its own, or has it in an unknown format.
bool tl_open_ready_to_run(tl_ready_to_run *image, const tl_pe *pe);
// The relative address of a method's code. TL_NONE if it has none, as no generic method does.
uint32_t tl_precompiled_entry(const tl_ready_to_run *image, uint32_t method);
// The map of the code that begins at a relative address. It stays empty if there is none, or it is damaged.
// False when there is no memory.
bool tl_read_precompiled_map(tl_arena *arena, const tl_ready_to_run *image, uint32_t address, tl_il_map *map);
