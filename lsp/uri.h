// Between paths and the "file:" addresses that editors use.
#pragma once

#include "base/arena.h"

// NULL for any other kind of address, and when there is no memory. `uri` may be NULL.
const char *tl_path_of_uri(tl_arena *arena, const char *uri);
// The path must be absolute.
const char *tl_uri_of_path(tl_arena *arena, const char *path);
