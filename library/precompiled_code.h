// The runtime reports where a precompiled method starts as it is first called, but its size only in a
// rundown.
#pragma once

#include "model/trace.h"

// Gives a size to each range of one byte. The trace must have its own copy of `code`, with all borrowed
// names.
bool tl_size_precompiled_code(tl_diag *diag, tl_trace *trace);
