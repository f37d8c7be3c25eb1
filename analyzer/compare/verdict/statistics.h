// Ratios of sums, their uncertainty, and the difference between two of them.
#pragma once

#include "model/comparison.h"

// The value that Student's t exceeds, in either direction, with probability `alpha`. `freedom` may be
// infinite.
double tl_t_critical(double alpha, double freedom);

// An amount, and what it is measured against, in each unit of one side.
typedef struct {
    const double *amounts, *references;
    size_t units;
    bool is_one_run; // The units are consecutive slices of one recording, and not independent recordings.
    // How many samples the sums rest on; infinite for a sum that is exact.
    double amount_samples, reference_samples;
} tl_series;

typedef struct {
    double ratios[TL_SIDES];
    double observed[TL_SIDES]; // The variance of each ratio, going by how its units differ,
    double counting[TL_SIDES]; // and going by the number of samples, which few units can easily understate.
    double freedom;            // Of the observed variances together.
} tl_contrast;

// `unmeasured` is the relative deviation between runs to assume when neither side has two.
tl_contrast tl_contrast_of(const tl_series series[TL_SIDES], double unmeasured);

// The standard error of the logarithm of new over base. Both ratios must be positive.
double tl_contrast_log_error(const tl_contrast *contrast);

typedef struct {
    double margin;    // Noise alone moves the ratios this far apart with probability `alpha`.
    double low, high; // Of new over base, less 1. It excludes 0 just when the margin is exceeded.
} tl_interval;

tl_interval tl_contrast_interval(const tl_contrast *contrast, double alpha);

static inline double tl_contrast_difference(const tl_contrast *contrast) {
    return contrast->ratios[TL_NEW_SIDE] - contrast->ratios[TL_BASE];
}

static inline double tl_square(double value) {
    return value * value;
}

double tl_sum(const double *values, size_t count);
