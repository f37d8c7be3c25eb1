// For a user who named one file of a recording, and needed another.
#pragma once

#include "base/arena.h"

// The file of kernel samples that belongs to the trace at `path`. NULL if there is none.
const char *tl_samples_beside(tl_arena *arena, const char *path);
