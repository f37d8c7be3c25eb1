// A profile added up by source line.
#pragma once

#include "model/totals.h"

typedef struct {
    const char *file; // The profile's: equal paths are the same pointer.
    uint32_t line;
    uint32_t function; // Of those with code on the line, the one with the most time there.
    bool approximate;  // Some of its time may belong to the lines after it.
    bool inlined;      // Most of that function's time there was inlined.
    tl_amount self;    // Includes the library code that it calls.
    tl_amount total;   // Includes all that it calls.
} tl_line_total;

typedef struct {
    tl_amount whole;
    int64_t placed_weight;        // The part of the whole that is under some line.
    TL_ARRAY(tl_line_total) rows; // Heaviest total first.
} tl_line_totals;
