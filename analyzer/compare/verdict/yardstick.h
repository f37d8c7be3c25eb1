// Finds the part of a program that did not change, so that the other parts can be measured against it.
//
// The machine's speed, the length of a recording and the work done multiply every row by one factor. The
// total would be a poor yardstick for that: a function that slows down is part of it, so that the shares of
// all the others fall.
#pragma once

#include "analyzer/compare/measurements.h"

// A weighted sum of rows.
typedef struct {
    tl_quantity sum;         // Its samples are as many as an unweighted sum of this precision would have.
    double shares[TL_SIDES]; // Of the total, unweighted.
    double weighted_samples[TL_SIDES], square_weighted_samples[TL_SIDES];
} tl_blend;

typedef struct {
    const tl_measurements *table;
    const tl_quantity *divisor; // What amounts are per: a run, a second, a unit of work.
    double *weights;   // For each row and the pool: 0 for one that changed, and low for an erratic one.
    bool is_contested; // Other rows have nearly as good a claim to be the unchanged ones.
    tl_blend all;
    tl_blend rest; // What tl_leave_out() left.
} tl_yardstick;

// The `pooled` rows count only through the pool. `whole` compares the totals; NULL when they mean nothing.
bool tl_find_yardstick(tl_arena *arena, const tl_measurements *table, const bool *pooled,
                       const tl_quantity *divisor, const tl_contrast *whole, tl_yardstick *self);
void tl_leave_out(tl_yardstick *self, size_t row);
