// What a method's IL calls, and which F# closures it passes to those calls.
#pragma once

#include "model/symbols.h"
#include "readers/symbols/formats/metadata.h"
#include "readers/symbols/formats/pe.h"

// Reads as far as it can. Names are borrowed from the file. False when there is no memory.
bool tl_read_method_il(tl_arena *arena, const tl_pe *pe, tl_metadata *metadata, uint32_t method,
                       tl_method_il *il);
