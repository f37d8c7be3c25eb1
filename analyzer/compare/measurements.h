// What the statistics see of the two sides: a table of amounts, with a row for each thing compared.
#pragma once

#include "analyzer/compare/verdict/statistics.h"

typedef struct {
    size_t units; // Recordings, or the slices of a lone one.
    bool is_one_run;
    double *amounts;      // Row after row.
    double *samples;      // Per row; infinite where amounts are exact.
    double *unit_samples; // For sampled time, laid out as `amounts`; otherwise NULL.
    double *seconds;      // Per unit; zeros when there is no time.
    // tl_total_measurements() sets these.
    double *totals; // Per unit.
    double total, total_samples;
} tl_measured_side;

typedef struct {
    size_t rows; // There is room for one more, in which the small ones are pooled.
    tl_measured_side sides[TL_SIDES];
} tl_measurements;

// Allocates a side's table, once the number of rows is set.
bool tl_begin_measured_side(tl_arena *arena, tl_measurements *table, int side, size_t units, bool is_one_run);
void tl_total_measurements(tl_measurements *table);

static inline double *tl_row_amounts(const tl_measured_side *side, size_t row) {
    return side->amounts + row * side->units;
}

static inline double tl_row_share(const tl_measured_side *side, size_t row) {
    return side->total > 0 ? tl_sum(tl_row_amounts(side, row), side->units) / side->total : 0;
}

// Adds a row's amounts, times `factor`, to `sums`.
void tl_add_row(const tl_measured_side *side, size_t row, double factor, double *sums);

// Something that both sides have in each unit.
typedef struct {
    double *units[TL_SIDES];
    double samples[TL_SIDES];
} tl_quantity;

tl_quantity tl_row_quantity(const tl_measurements *table, size_t row);
tl_contrast tl_compare_quantities(const tl_measurements *table, const tl_quantity *amount,
                                  const tl_quantity *reference, double unmeasured);
