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

// Why the totals of the two sides may be compared, if they may.
typedef enum {
    TL_DESIGN_UNKNOWN, // The machine or the work may differ.
    TL_DESIGN_VOUCHED, // The user chose a normalization.
    TL_DESIGN_TURNS,   // The sides took turns, and each program ran from its start to its exit.
    TL_DESIGN_PAIRS,   // So did they here, and the nth recordings of the two sides were made together.
} tl_design_kind;

// The chance of calling identical programs regressed or improved.
#define TL_ERROR_RATE 0.05

// What the user chose.
typedef struct {
    tl_normalization normalization;
    tl_design_kind design;
    double work[TL_SIDES]; // Per recording, for TL_PER_WORK.
    double threshold;      // The smallest change that matters, as a fraction of the row,
    double min_cost;       // and as a fraction of the total.
    double error_rate;     // The part of TL_ERROR_RATE that this comparison may spend.
    // The time of the recorder's speed probe, or 0, in each base recording and then each new one. May be
    // NULL.
    const double *probes;
    bool includes_jit; // The time of the JIT and the loader counts like any other.
} tl_criteria;

// Changes are fractions: 0.3 is 30% more, and -1 is gone. Growth from nothing is infinite, and an interval's
// ends are NaN where there is none. The change and the cost always follow from the two amounts.
typedef struct {
    double amounts[TL_SIDES]; // In the metric's weights, normalised; the mean of a side's recordings.
    double recorded_new;      // The new amount before the drift or the machine's speed was taken out.
    double change, low, high, cost;
    bool is_relative; // The drift was taken out.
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
    tl_change own;
    bool is_small;      // Too small to matter, however it changed.
    bool is_unreliable; // An approximate line, or a type that is unnamed or from ticks. It decides nothing.
} tl_comparison_row;

typedef TL_ARRAY(tl_comparison_row) tl_comparison_rows;

typedef enum {
    TL_PART_FUNCTION, // Without its callees.
    TL_PART_CALL,     // A function with all that it calls.
    TL_PART_MODULE,
    TL_PART_ROW,
    TL_PART_KINDS
} tl_part_kind;

// The narrowest part of the program that explains the verdict.
typedef struct {
    const char *name, *display; // NULL when there is none.
    tl_part_kind kind;
    uint32_t function; // In the `merged` profile; TL_NONE for a module, or for another metric's culprit.
    const char *file;  // The user's line that leads to it; NULL when not known.
    uint32_t line;
    tl_metric metric;
    tl_change change;
} tl_culprit;

typedef enum {
    TL_TOTAL_OF_METRIC,
    TL_TOTAL_ELAPSED,
    TL_TOTAL_JIT,
    TL_TOTAL_LOADER,
    TL_TOTAL_TRACER
} tl_total_kind;

// A total beside the one that is compared by rows.
typedef struct {
    tl_total_kind kind;
    tl_metric metric; // Which also gives its unit.
    tl_change change;
} tl_further_total;

typedef TL_ARRAY(tl_further_total) tl_further_totals;

// What the verdict rests on.
typedef enum {
    TL_REASON_PARTS,         // Parts of the program changed.
    TL_REASON_TOTAL,         // The total changed.
    TL_REASON_OTHER_TOTAL,   // The one that `deciding_total` names changed.
    TL_REASON_BOUNDED,       // No change that matters fits the intervals.
    TL_REASON_IDENTICAL,     // The sides have the very same amounts.
    TL_REASON_EMPTY,         // Neither has any.
    TL_REASON_MOVED,         // Parts changed, with no clear gain or loss in all.
    TL_REASON_AMBIGUOUS,     // Either a part changed, or the rest changed the other way.
    TL_REASON_UNEXPLAINED,   // The total changed, but so it would on another machine or with other work.
    TL_REASON_NO_STACKS,     // One side lacks more stacks, which could explain the differences.
    TL_REASON_NOISE,         // It could hide a change that matters.
    TL_REASON_ONE_RECORDING, // The same, because the noise is not known.
} tl_reason;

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
    tl_design_kind design;
    double threshold, min_cost, confidence;
    tl_comparison_side sides[TL_SIDES];

    tl_verdict verdict;
    tl_reason reason;
    size_t deciding_total;    // An index of `totals`.
    double recordings_needed; // A side, to settle a verdict that the noise leaves open.
    tl_culprit culprit;
    tl_change whole; // The whole program.
    double drift; // The change of the reference: the rest of the program, which relative changes leave out.
    // By how much the machine's speed alone made the new side slower, which `whole` leaves out; NaN if
    // unknown.
    double machine_slowdown;
    // The culprit first, then those that agree with the verdict, the other changed ones, the rest and the
    // small; each by cost.
    tl_comparison_rows rows;  // Their amounts leave out callees.
    tl_comparison_rows calls; // Those that changed, with their callees.
    tl_further_totals totals; // They count towards the verdict.
    tl_further_totals apart;  // They do not, and are in no row.

    // For a differential flame graph; NULL for snapshots. It has the functions, frames and stacks of both
    // sides, with matched functions made one, and no samples.
    tl_profile *merged;
    const char **names, **display_names; // Of its functions; no two are the same.
    double *stack_amounts[TL_SIDES]; // Per stack of `merged`, as recorded, in the unit of the rows' amounts.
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
