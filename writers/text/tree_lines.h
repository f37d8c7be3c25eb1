#pragma once

#include "base/arena.h"

// The lines before a row of a tree. Only a fork indents, so that a deep chain stays on the screen.
// `above` is what the parent's call left in `below`, or NULL for a row at the top.
const char *tl_tree_lines(tl_arena *arena, const char *above, bool is_first, bool is_last,
                          const char **below);
