// Turns two tables of amounts into changes, intervals and verdicts.
#pragma once

#include "analyzer/compare/measurements.h"

// What the user chose.
typedef struct {
    tl_normalization normalization;
    bool is_vouched;       // The normalization was asked for, so amounts are comparable as they stand.
    double work[TL_SIDES]; // Per recording, for TL_PER_WORK.
    double threshold;      // The smallest change that matters, as a fraction of the row,
    double min_cost;       // and as a fraction of the whole.
} tl_criteria;

// What is known of the metric.
typedef struct {
    bool follows_machine; // A slower machine raises every amount, so rows are judged against the rest.
    double unmeasured;    // The relative deviation between runs to assume with one recording a side.
    double least_amount;  // A change of less than this per recording never matters.
} tl_metric_noise;

// `comparison` has its descriptions, its sides, and a named row for each of the table's. This fills in the
// rest and ranks the rows.
bool tl_judge(tl_arena *arena, tl_measurements *table, const tl_criteria *criteria, tl_metric_noise noise,
              tl_comparison *comparison);

// What a side's amounts, summed over its recordings, are divided by.
double tl_divisor(const tl_measurements *table, const tl_criteria *criteria, int side);
