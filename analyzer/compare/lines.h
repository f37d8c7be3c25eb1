// Matches the source lines of two builds, function by function. An edit shifts the lines below it, so they
// are aligned by their order, their amounts and their numbers.
#pragma once

#include "base/map.h"
#include "model/comparison.h"

typedef struct {
    uint32_t function; // In the merged profile.
    uint32_t number;
    uint32_t offset; // From the function's first line; 0 when not known.
    const char *file;
    double amount;
    uint32_t partner; // The index of the other side's line, or TL_NONE.
} tl_line;

typedef struct {
    TL_ARRAY(tl_line) lines;
    tl_map indices;
} tl_line_list;

// Adds to a line's amount, and gives its index. TL_NONE when there is no memory.
uint32_t tl_add_line(tl_arena *arena, tl_line_list *list, tl_line line, double amount);
// Sets the partners.
bool tl_match_lines(tl_arena *arena, tl_line_list lists[TL_SIDES]);
