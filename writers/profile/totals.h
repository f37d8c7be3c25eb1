// Runs added up by stack.
#pragma once

#include "writers/profile/export.h"

typedef struct {
    uint32_t stack;
    uint32_t label; // TL_NONE when there is none, or labels are not kept apart.
    int64_t weight, samples;
} tl_stack_total;

// A zeroed one is empty.
typedef struct {
    TL_ARRAY(tl_stack_total) rows;
    uint32_t *row_of_stack; // For rows without a label.
    tl_map row_of_labelled;
} tl_stack_totals;

// All threads together, with one row for stacks that differ only in lines. Rows are sorted by name from the
// root, as a flame graph draws them. Nothing may be added afterwards.
bool tl_flame_totals(tl_arena *arena, const tl_export *export, bool by_label, tl_stack_totals *totals);
// Orders stacks by their functions' names from the root. 0 if they differ at most in lines.
int tl_compare_stack_names(const tl_export *export, uint32_t left, uint32_t right);
