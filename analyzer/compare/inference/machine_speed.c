#include "analyzer/compare/inference/machine_speed.h"

#include <math.h>

// Pairs come in random order, so only with this chance does the machine alone set their probes so far apart.
static const double CHANCE_OF_BIAS = 0.001;

enum {
    FEWEST_RECORDINGS = 4 // A side. With fewer, chance alone often gives a close fit.
};

// Logarithms of values per recording, less their side's mean.
typedef struct {
    double *deviations;
    double change; // Of that mean, from the base side to the new.
} logarithms;

// `divisors` may be NULL.
static logarithms take_logarithms(tl_arena *arena, const tl_design *design, const double *values,
                                  const double *divisors) {
    size_t count = tl_recording_count(design);
    double *logs = TL_NEW(arena, double, count), means[TL_SIDES];
    if (!logs) return (logarithms){0};
    for (size_t i = 0; i < count; i++) logs[i] = log(values[i] / (divisors ? divisors[i] : 1));
    for (int side = 0; side < TL_SIDES; side++)
        means[side] = tl_side_sum(design, logs, side) / (double)design->recordings[side];
    for (size_t i = 0; i < count; i++) logs[i] -= means[tl_side_of(design, i)];
    return (logarithms){logs, means[TL_NEW_SIDE] - means[TL_BASE]};
}

// In a paired design, of the differences within pairs.
static double sum_of_products(const tl_design *design, const double *a, const double *b) {
    size_t pairs = design->is_paired ? design->recordings[TL_BASE] : 0;
    double sum = 0;
    for (size_t i = pairs; i < tl_recording_count(design); i++)
        sum += pairs ? (a[i] - a[i - pairs]) * (b[i] - b[i - pairs]) : a[i] * b[i];
    return sum;
}

static bool can_be_fitted(const tl_design *design, const double *amounts, const double *probes) {
    for (size_t i = 0; i < tl_recording_count(design); i++)
        if (amounts[i] <= 0 || probes[i] <= 0 || design->divisors[i] <= 0) return false;
    return TL_MIN(design->recordings[TL_BASE], design->recordings[TL_NEW_SIDE]) >= FEWEST_RECORDINGS;
}

static void scale_divisors(const tl_design *design, const double *probes, double slope, tl_design *scaled) {
    size_t count = tl_recording_count(design);
    double ratios[TL_SIDES];
    for (size_t i = 0; i < count; i++)
        scaled->divisors[i] = design->divisors[i] * pow(probes[i] / probes[0], slope);
    for (int side = 0; side < TL_SIDES; side++)
        ratios[side] =
            tl_side_sum(design, scaled->divisors, side) / tl_side_sum(design, design->divisors, side);
    for (size_t i = 0; i < count; i++) scaled->divisors[i] /= ratios[TL_BASE];
    scaled->slowdown = ratios[TL_NEW_SIDE] / ratios[TL_BASE] - 1;
}

// The slope is uncertain too, which matters more the further apart the sides' speeds are.
static double doubt_about_slope(const tl_design *design, logarithms probe, double squares) {
    double base = (double)design->recordings[TL_BASE], new = (double)design->recordings[TL_NEW_SIDE];
    return tl_square(probe.change) / squares / (design->is_paired ? 1 / base : 1 / base + 1 / new);
}

// A build can slow the probe itself, as by keeping the other half of a core busy. That is not the machine.
static bool is_probe_biased(const tl_design *scaled) {
    double freedom = (double)scaled->recordings[TL_BASE] - 1;
    return scaled->is_paired && tl_t_tails(sqrt(scaled->speed_doubt * freedom), freedom) < CHANCE_OF_BIAS;
}

static double width_of_interval(const tl_design *design, const double *amounts, double alpha) {
    tl_estimate estimate =
        tl_estimate_of(design, &(tl_series){.amounts = amounts, .references = design->divisors});
    tl_interval interval = tl_interval_of(&estimate, alpha);
    return (1 + interval.high) / (1 + interval.low);
}

bool tl_allow_for_speed(tl_arena *arena, tl_design *design, const double *amounts, const double *probes,
                        double alpha) {
    if (!can_be_fitted(design, amounts, probes)) return true;
    logarithms amount = take_logarithms(arena, design, amounts, design->divisors);
    logarithms probe = take_logarithms(arena, design, probes, NULL);
    tl_design scaled = *design;
    scaled.divisors = TL_NEW(arena, double, tl_recording_count(design));
    if (!tl_ok(arena->diag)) return false;
    double squares = sum_of_products(design, probe.deviations, probe.deviations);
    double products = sum_of_products(design, probe.deviations, amount.deviations);
    if (products <= 0) return true; // A slower machine makes no program faster.
    scale_divisors(design, probes, products / squares, &scaled);
    scaled.has_speed = true;
    scaled.speed_doubt = doubt_about_slope(design, probe, squares);
    if (!is_probe_biased(&scaled) &&
        width_of_interval(&scaled, amounts, alpha) < width_of_interval(design, amounts, alpha))
        *design = scaled;
    return true;
}
