// One call through the public header: its memory, the JSON that it writes, and the result made of that.
#pragma once

#include "library/public/tracelift.h"
#include "writers/text/printer.h"

typedef struct {
    tl_arena arena;
    tl_byte_array json;
    tl_printer printer; // Its `out` is NULL when there is no memory.
} tl_public_call;

// The call must not move until it ends.
void tl_begin_public_call(tl_public_call *call, tl_diag *diag);
// Moves the diag's error and warnings to the result, which leaves the diag ready for the next call.
tracelift_result *tl_end_public_call(tl_public_call *call);
