// A folder of recordings, each in a folder of its own.
#pragma once

#include "base/array.h"

// Appends `path`; or, if it is a folder with no capture of its own, those of its folders that hold one.
bool tl_list_runs(tl_arena *arena, const char *path, tl_string_array *paths);
