// The answers to questions about a profile. Each holds the profile that it is about.
#pragma once

#include "model/lines.h"
#include "model/source.h"

// Functions, or other groups of samples, by their weight.
typedef struct {
    tl_profile profile;
    tl_grouping grouping;
    tl_totals totals;
    tl_totals waiting;            // What the metric leaves out, by function.
    tl_category_split categories; // Only for functions, where the runtime's jobs take much of the time.
    const bool *inlined;          // By function, when the rows are functions: whether it mostly was.
} tl_top_result;

typedef struct {
    tl_profile profile;
    tl_call_tree tree;
    bool shows_callers;
} tl_tree_result;

typedef struct {
    const char *path; // The profile's.
    const tl_source *source;
} tl_source_file;

typedef struct {
    tl_profile profile;
    tl_line_totals totals;
    size_t rows;                    // How many of the totals' rows were asked for.
    TL_ARRAY(tl_source_file) files; // Of those rows, in their order.
    // The user's modules whose time has no lines for want of symbols, as a list in words; NULL if none.
    const char *modules_without_symbols;
} tl_lines_result;
