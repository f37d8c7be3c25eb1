// Finds where the lines of a text went when it was edited.
#pragma once

#include "base/array.h"

// For each old line, the index of the same line among the new ones; TL_NONE if it was changed or removed.
// NULL when there is no memory.
uint32_t *tl_track_lines(tl_arena *arena, const tl_string_array *old_lines, const tl_string_array *new_lines);
