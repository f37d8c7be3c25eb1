// Reads a type table from an assembly's metadata.
#pragma once

#include "model/type_table.h"
#include "readers/symbols/formats/pe.h"

// False when the metadata is damaged, or there is no memory. The table borrows from the file.
bool tl_read_type_table(tl_arena *arena, const tl_pe *pe, tl_type_table *table);
