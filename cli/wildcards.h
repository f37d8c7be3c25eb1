// Wildcards in paths, for shells that leave them to the program.
#pragma once

#include "base/array.h"

// Adds the paths that match "*" and "?" in any of the word's parts, in order and whatever their case. If
// there are none, it adds the word itself.
bool tl_expand_wildcards(tl_arena *arena, const char *word, tl_string_array *paths);
