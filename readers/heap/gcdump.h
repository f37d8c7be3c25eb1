// Reads the .gcdump files of dotnet-gcdump, PerfView, Mono and tracelift.
#pragma once

#include "model/heap.h"
#include "readers/input/stream.h"

// Fills `snapshot` (all but its name; strings from `arena`) and, unless it is NULL, the empty `heap`.
// For a file that is damaged beyond use it sets `problem`, to follow the file's name, and returns true.
bool tl_read_gcdump(tl_arena *arena, tl_stream *stream, bool keep_addresses, tl_snapshot *snapshot,
                    tl_heap *heap, const char **problem);
