// A heap graph as a .gcdump, for PerfView, Visual Studio and dotnet-gcdump.
#pragma once

#include "base/output.h"
#include "model/heap.h"

// The types must be named. Objects get made-up addresses if the graph has none.
bool tl_write_gcdump(tl_output *out, const tl_heap *heap);
