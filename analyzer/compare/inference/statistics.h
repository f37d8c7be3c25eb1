// Student's t-test of two ratios of sums, with each recording as one observation.
#pragma once

#include "model/comparison.h"

// The chance that Student's t exceeds `t` in either direction, and its inverse. `freedom` may be infinite.
double tl_t_tails(double t, double freedom);
double tl_t_critical(double alpha, double freedom);

// Values "per recording" are those of the base side followed by those of the new side.
typedef struct {
    size_t recordings[TL_SIDES];
    bool is_paired;
    double assumed_noise; // The relative deviation between recordings, where neither side has two.
    double *divisors;     // Per recording: what amounts are per, such as 1, its seconds or its work.

    // Set where the divisors also hold the machine's speed: see machine_speed.h.
    bool has_speed;
    double slowdown;    // By how much that made the new side's amounts larger, as a fraction.
    double speed_doubt; // By how much fitting it raises the variance of a change, as a fraction.
} tl_design;

static inline size_t tl_recording_count(const tl_design *design) {
    return design->recordings[TL_BASE] + design->recordings[TL_NEW_SIDE];
}

static inline size_t tl_first_recording(const tl_design *design, int side) {
    return side == TL_BASE ? 0 : design->recordings[TL_BASE];
}

static inline int tl_side_of(const tl_design *design, size_t recording) {
    return recording >= design->recordings[TL_BASE];
}

// An amount of the new side, with the machine's speed put back in.
static inline double tl_as_recorded(const tl_design *design, double amount) {
    return amount * (1 + design->slowdown);
}

double tl_side_sum(const tl_design *design, const double *per_recording, int side);

typedef struct {
    const double *amounts, *references; // Per recording.
    // The variance that counting samples alone gives a side's sum of amounts. A few recordings can agree more
    // closely than that by chance.
    double counting[TL_SIDES];
} tl_series;

typedef struct {
    double amounts[TL_SIDES];  // The ratios, scaled so that the base side's is its amount per divisor.
    double observed[TL_SIDES]; // Their variances, going by how the recordings differ,
    double counting[TL_SIDES]; // and going by the number of samples.
    double covariance;         // Of paired recordings.
    double freedom;            // Of the observed variances.
} tl_estimate;

tl_estimate tl_estimate_of(const tl_design *design, const tl_series *series);

static inline double tl_cost_of(const tl_estimate *estimate) {
    return estimate->amounts[TL_NEW_SIDE] - estimate->amounts[TL_BASE];
}

// These go by the larger of the two variances.
double tl_relative_variance(const tl_estimate *estimate);
double tl_t_squared(const tl_estimate *estimate);
bool tl_is_significant(const tl_estimate *estimate, double alpha);

typedef struct {
    double margin;    // Noise alone gives a larger cost with probability `alpha`.
    double low, high; // Of new over base, less 1. It excludes 0 just when the cost exceeds the margin.
} tl_interval;

tl_interval tl_interval_of(const tl_estimate *estimate, double alpha);

static inline double tl_square(double value) {
    return value * value;
}
