// Bare deflate data, as embedded PDBs, embedded sources and bundles use it.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

// False unless the data gives exactly `size` bytes. Only a lack of memory is recorded in the diag.
bool tl_inflate(tl_arena *arena, tl_bytes deflated, uint64_t size, tl_bytes *bytes);
