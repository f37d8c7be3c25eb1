// Decides which row of a comparison each sample counts in.
#pragma once

#include "analyzer/compare/merge.h"
#include "analyzer/compare/names.h"

// In the order of --by.
typedef enum {
    TL_COMPARE_FUNCTIONS,
    TL_COMPARE_MODULES,
    TL_COMPARE_TYPES,
    TL_COMPARE_LINES,
    TL_COMPARE_ROOTS
} tl_compared;

static inline const char *tl_compared_noun(tl_compared by) {
    static const char *const nouns[] = {"function", "module", "type", "line", "root"};
    return nouns[by];
}

typedef struct {
    bool by_label;            // Types are the allocated or thrown ones.
    uint32_t *rows[TL_SIDES]; // By the side's stack, or by its label and one more for no label.
} tl_row_index;

// Adds named rows to a comparison that has its `merged` profile. The index lives in `scratch`.
bool tl_make_rows(tl_arena *arena, tl_arena *scratch, const tl_merged_side sides[TL_SIDES], tl_compared by,
                  tl_comparison *comparison, tl_row_index *index);

// Adds a row for each item with a share, one for two that match, and gives each item's row in `rows`.
bool tl_add_matched_rows(tl_arena *arena, tl_arena *scratch, const tl_named_list lists[TL_SIDES],
                         tl_comparison *comparison, uint32_t *rows[TL_SIDES]);
