// The result of comparing two sets of recordings, or of heap snapshots. docs/comparing.md has the method.
#pragma once

#include "model/profile.h"

enum {
    TL_BASE,
    TL_NEW_SIDE,
    TL_SIDES
};

typedef enum {
    TL_UNCHANGED,
    TL_REGRESSED,
    TL_IMPROVED,
    TL_INCONCLUSIVE
} tl_verdict;

// What amounts are divided by. The first three are in the order of --normalize.
typedef enum {
    TL_PER_RECORDING,
    TL_PER_SECOND,
    TL_PER_TOTAL,
    TL_PER_WORK
} tl_normalization;

// Changes are fractions: 0.3 is 30% more, and -1 is gone. Growth from nothing is infinite, and an interval's
// ends are NaN where there is none.
typedef struct {
    double amounts[TL_SIDES]; // In the metric's weights, normalised; the mean of a side's recordings.
    double change, low, high; // Against the rest if `is_relative`, and else simply between the amounts.
    double cost;              // What the change adds, in the unit of amounts[TL_BASE].
    bool is_relative;
    tl_verdict verdict;
} tl_change;

typedef struct {
    const char *name;      // As the new side has it. No two rows of functions share one.
    const char *base_name; // NULL unless a rebuild changed it.
    const char *module;    // NULL when not known.
    const char *file;      // NULL when not known.
    uint32_t line;
    uint32_t function;        // In the comparison's `merged` profile; TL_NONE if the row is no function.
    int64_t counts[TL_SIDES]; // Samples in all of a side's recordings, or a snapshot's mean objects.
    tl_change own;            // Of the row's own amount: callees are not included.
    bool is_small;            // Too small to matter, however it changed.
} tl_comparison_row;

typedef struct {
    size_t recordings;
    int64_t duration; // The mean; 0 for snapshots.
    int64_t count;    // The sum of the rows' counts.
} tl_comparison_side;

typedef struct {
    const char *metric;   // "cpu", "heap"
    const char *title;    // "CPU time"
    const char *unit;     // In JSON: "ms", "bytes" or "count".
    tl_cell_kind kind;    // What a weight is.
    const char *row_noun; // "function", "module", "type", "line" or "root"
    tl_normalization normalization;
    double threshold, min_cost, confidence;
    tl_comparison_side sides[TL_SIDES];

    tl_verdict verdict;
    const char *summary; // A sentence that gives the reason for the verdict.
    const char *advice;  // What would settle an inconclusive one; NULL otherwise.
    tl_change whole;     // The whole program.
    double drift;        // The change that most of the program shares, which relative changes leave out.
    // Those that agree with the verdict first, then the other changed ones, the rest, the small; each by
    // cost.
    TL_ARRAY(tl_comparison_row) rows;

    // For a differential flame graph; NULL for snapshots. It has the functions, frames and stacks of both
    // sides, with matched functions made one, and no runs.
    tl_profile *merged;
    double *stack_amounts[TL_SIDES]; // Per stack of `merged`, in the unit of the rows' amounts.
    double recording_scale;          // An amount times this is its weight in an average base recording.
} tl_comparison;

// "regressed"
static inline const char *tl_verdict_name(tl_verdict verdict) {
    static const char *const names[] = {"unchanged", "regressed", "improved", "inconclusive"};
    return names[verdict];
}

static inline bool tl_is_change(tl_verdict verdict) {
    return verdict == TL_REGRESSED || verdict == TL_IMPROVED;
}

static inline const char *tl_side_name(int side) {
    return side == TL_BASE ? "base" : "new";
}
