// Finds where an assembly's code uses one field.
#pragma once

#include "model/assembly.h"
#include "readers/symbols/formats/pe.h"

// Both names are as in the source. A property or an event of that name counts too. False when there is no
// memory; damage only ends the search.
bool tl_find_field_uses(tl_arena *arena, const tl_pe *pe, const char *type, const char *field,
                        tl_field_uses *uses);
