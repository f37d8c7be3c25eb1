// An assembly's types and, on request, its code.
#pragma once

#include "model/assembly.h"
#include "model/symbols.h"
#include "readers/symbols/formats/pe.h"

// The assembly borrows the file's bytes. False when it is damaged; only a lack of memory is recorded in the
// diag.
bool tl_read_assembly(tl_arena *arena, const tl_pe *pe, bool with_code, tl_assembly *assembly);
