#include "analyzer/compare/verdict/statistics.h"

#include <math.h>

enum {
    MOST_FREEDOM = 120, // More changes a critical value by about 1%.
    BISECTIONS = 44,
    FEWEST_SLICES = 4
};

static const double MOST_CORRELATION = 0.8;

double tl_sum(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += values[i];
    return sum;
}

// P(|T| > sqrt(freedom) tan(angle)), by the finite series for whole degrees of freedom.
static double t_tails(double angle, int freedom) {
    bool odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, series = 0;
    for (int power = odd; power <= freedom - 2; power += 2) {
        series += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return 1 - (odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series);
}

double tl_t_critical(double alpha, double freedom) {
    int whole = (int)fmin(fmax(round(freedom), 1), MOST_FREEDOM);
    double low = 0, high = M_PI_2;
    for (int i = 0; i < BISECTIONS; i++) {
        double angle = (low + high) / 2;
        double tails = isinf(freedom) ? erfc(tan(angle) / M_SQRT2) : t_tails(angle, whole);
        *(tails > alpha ? &low : &high) = angle;
    }
    return tan(high) * (isinf(freedom) ? 1 : sqrt(whole));
}

typedef struct {
    double ratio, variance, freedom;
} estimate;

// How the units stray from the ratio of their sums.
typedef struct {
    double squares, neighbour_products, step_squares;
    size_t sign_changes;
} residuals;

static residuals residuals_of(const tl_series *series, double ratio, double mean_reference) {
    residuals found = {0};
    double previous = 0;
    for (size_t i = 0; i < series->units; i++) {
        double residual = (series->amounts[i] - ratio * series->references[i]) / mean_reference;
        found.squares += tl_square(residual);
        if (i) {
            found.neighbour_products += residual * previous;
            found.step_squares += tl_square(residual - previous);
            found.sign_changes += (residual > 0) != (previous > 0);
        }
        previous = residual;
    }
    return found;
}

static estimate estimate_of(const tl_series *series) {
    double units = (double)series->units, reference = tl_sum(series->references, series->units);
    if (reference <= 0) return (estimate){0, 0, 1};
    double ratio = tl_sum(series->amounts, series->units) / reference;
    if (series->is_one_run && series->units < FEWEST_SLICES) return (estimate){ratio, 0, 1};
    residuals found = residuals_of(series, ratio, reference / units);
    double variance = found.squares / (units * (units - 1));
    if (!series->is_one_run || found.squares <= 0) return (estimate){ratio, variance, units - 1};
    // One stretch above the mean is a phase of the program, which the next run has too. Steps leave it out.
    if (found.sign_changes <= 2)
        return (estimate){ratio, found.step_squares / (2 * units * (units - 1)), (units - 1) * 2 / 3};
    // Slices that resemble their neighbours are worth fewer independent ones.
    double correlation =
        fmin(fmax(found.neighbour_products / found.squares + 1 / units, 0), MOST_CORRELATION);
    double worth = (1 - correlation) / (1 + correlation);
    return (estimate){ratio, variance / worth, fmax(units * worth - 1, 2)};
}

// A count of n is uncertain by the root of n + 1, so that no samples is not certainly nothing.
static double counting_variance(const tl_series *series, const tl_series *other, double ratio) {
    double reference = tl_sum(series->references, series->units);
    const tl_series *seen = series->amount_samples > 0 ? series : other;
    if (isinf(series->amount_samples) || reference <= 0 || seen->amount_samples <= 0) return 0;
    double per_sample = tl_sum(seen->amounts, seen->units) / seen->amount_samples;
    return (series->amount_samples + 1) * tl_square(per_sample / reference) +
           tl_square(ratio) / fmax(series->reference_samples, 1);
}

// Welch and Satterthwaite's.
static double joint_freedom(const estimate *a, const estimate *b) {
    double spread = tl_square(a->variance) / a->freedom + tl_square(b->variance) / b->freedom;
    return spread > 0 ? tl_square(a->variance + b->variance) / spread : 1;
}

tl_contrast tl_contrast_of(const tl_series series[TL_SIDES], double unmeasured) {
    estimate estimates[TL_SIDES] = {estimate_of(&series[TL_BASE]), estimate_of(&series[TL_NEW_SIDE])};
    tl_contrast contrast = {.freedom = joint_freedom(&estimates[TL_BASE], &estimates[TL_NEW_SIDE])};
    for (int side = 0; side < TL_SIDES; side++) {
        const estimate *own = &estimates[side], *other = &estimates[!side];
        contrast.ratios[side] = own->ratio;
        contrast.observed[side] = own->variance;
        contrast.counting[side] = counting_variance(&series[side], &series[!side], own->ratio);
        if (!series[side].is_one_run) continue;
        if (series[!side].is_one_run || other->ratio <= 0) {
            contrast.observed[side] += tl_square(unmeasured * own->ratio);
            contrast.counting[side] += tl_square(unmeasured * own->ratio);
            if (own->variance + other->variance <= 0) contrast.freedom = INFINITY;
            continue;
        }
        // If nothing changed, a lone run strays as far as one of the other side's.
        double borrowed = other->variance * (double)series[!side].units;
        if (borrowed > own->variance) {
            contrast.observed[side] = borrowed;
            contrast.freedom = other->freedom;
        }
    }
    return contrast;
}

double tl_contrast_log_error(const tl_contrast *contrast) {
    double variance = 0;
    for (int side = 0; side < TL_SIDES; side++)
        variance +=
            fmax(contrast->observed[side], contrast->counting[side]) / tl_square(contrast->ratios[side]);
    return sqrt(variance);
}

// Fieller's interval for a quotient. `blurs` are the squared margins of its two parts.
static void bound_quotient(const double ratios[TL_SIDES], const double blurs[TL_SIDES],
                           tl_interval *interval) {
    double base = ratios[TL_BASE], new = ratios[TL_NEW_SIDE];
    double base_room = tl_square(base) - blurs[TL_BASE], new_room = tl_square(new) - blurs[TL_NEW_SIDE];
    double far = base * new + sqrt(fmax(tl_square(base * new) - base_room * new_room, 0));
    interval->low = new_room <= 0 ? -1 : far > 0 ? new_room / far - 1 : INFINITY;
    interval->high = base_room <= 0 ? INFINITY : far / base_room - 1;
}

tl_interval tl_contrast_interval(const tl_contrast *contrast, double alpha) {
    // Noise that is no more than sampling predicts is known better than a few runs alone could tell.
    double observed = tl_sum(contrast->observed, TL_SIDES), counting = tl_sum(contrast->counting, TL_SIDES);
    double explained = counting < observed ? counting / observed : 1;
    double by_observed = tl_square(tl_t_critical(alpha, contrast->freedom * (1 + explained)));
    double by_counting = tl_square(tl_t_critical(alpha, INFINITY));
    bool observed_is_wider = by_observed * observed > by_counting * counting;
    double blurs[TL_SIDES];
    for (int side = 0; side < TL_SIDES; side++)
        blurs[side] = observed_is_wider ? by_observed * contrast->observed[side]
                                        : by_counting * contrast->counting[side];
    tl_interval interval = {.margin = sqrt(tl_sum(blurs, TL_SIDES))};
    bound_quotient(contrast->ratios, blurs, &interval);
    return interval;
}
