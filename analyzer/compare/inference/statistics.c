#include "analyzer/compare/inference/statistics.h"

#include <math.h>

enum {
    MOST_FREEDOM = 120, // More changes a critical value by about 1%.
    BISECTIONS = 44
};

// By the finite series for whole degrees of freedom (Abramowitz and Stegun, 26.7.3 and 26.7.4).
double tl_t_tails(double t, double freedom) {
    if (isinf(freedom)) return erfc(t / M_SQRT2);
    int whole = (int)fmin(fmax(freedom, 1), MOST_FREEDOM);
    bool odd = whole % 2;
    double angle = atan(t / sqrt(whole)), cosine = cos(angle), term = odd ? cosine : 1, series = 0;
    for (int power = odd; power <= whole - 2; power += 2) {
        series += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return 1 - (odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series);
}

double tl_t_critical(double alpha, double freedom) {
    double low = 0, high = 1; // Of t / (1 + t).
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(tl_t_tails(middle / (1 - middle), freedom) > alpha ? &low : &high) = middle;
    }
    return low / (1 - low);
}

double tl_side_sum(const tl_design *design, const double *per_recording, int side) {
    double sum = 0;
    for (size_t i = 0; i < design->recordings[side]; i++)
        sum += per_recording[tl_first_recording(design, side) + i];
    return sum;
}

// One side's ratio of sums.
typedef struct {
    const double *amounts, *references;
    double count, ratio;
    double factor; // From the sum of amounts to the scaled ratio.
} side_ratio;

static side_ratio ratio_of(const tl_design *design, const tl_series *series, int side, double scale) {
    double reference = tl_side_sum(design, series->references, side);
    side_ratio found = {series->amounts + tl_first_recording(design, side),
                        series->references + tl_first_recording(design, side),
                        (double)design->recordings[side], 0, 0};
    if (reference <= 0) return found;
    found.ratio = tl_side_sum(design, series->amounts, side) / reference;
    found.factor = scale / reference;
    return found;
}

static double residual(const side_ratio *side, size_t index) {
    return (side->amounts[index] - side->ratio * side->references[index]) * side->factor * side->count;
}

static double residual_products(const side_ratio *a, const side_ratio *b) {
    double sum = 0;
    for (size_t i = 0; i < (size_t)a->count; i++) sum += residual(a, i) * residual(b, i);
    return sum;
}

static void observe_noise(const tl_design *design, const side_ratio sides[TL_SIDES], tl_estimate *estimate) {
    const side_ratio *base = &sides[TL_BASE], *new = &sides[TL_NEW_SIDE];
    double squares[] = {residual_products(base, base), residual_products(new, new)};
    double freedom = base->count + new->count - 2,
           pooled = (squares[TL_BASE] + squares[TL_NEW_SIDE]) / freedom;
    // The test is the same either way, but sides of one size can keep their own variances for the interval.
    for (int i = 0; i < TL_SIDES; i++)
        estimate->observed[i] =
            (base->count == new->count ? squares[i] / (base->count - 1) : pooled) / sides[i].count;
    estimate->freedom = design->is_paired ? base->count - 1 : freedom;
    if (design->is_paired)
        estimate->covariance = residual_products(base, new) / (base->count - 1) / base->count;
}

// Fitting the machine's speed took one degree of freedom.
static void allow_for_fit(const tl_design *design, tl_estimate *estimate) {
    double factor = (1 + design->speed_doubt) * estimate->freedom / (estimate->freedom - 1);
    for (int i = 0; i < TL_SIDES; i++) estimate->observed[i] *= factor;
    estimate->covariance *= factor;
    estimate->freedom--;
}

tl_estimate tl_estimate_of(const tl_design *design, const tl_series *series) {
    double divisor = tl_side_sum(design, design->divisors, TL_BASE);
    double scale = divisor > 0 ? tl_side_sum(design, series->references, TL_BASE) / divisor : 1;
    bool has_repeats = tl_recording_count(design) > TL_SIDES;
    tl_estimate estimate = {.freedom = INFINITY};
    side_ratio sides[TL_SIDES];
    for (int i = 0; i < TL_SIDES; i++) {
        sides[i] = ratio_of(design, series, i, scale);
        estimate.amounts[i] = sides[i].ratio * scale;
        estimate.counting[i] = series->counting[i] * tl_square(sides[i].factor);
        if (!has_repeats) estimate.counting[i] += tl_square(design->assumed_noise * estimate.amounts[i]);
    }
    if (has_repeats) observe_noise(design, sides, &estimate);
    if (design->has_speed && series->references == design->divisors) allow_for_fit(design, &estimate);
    return estimate;
}

static double observed_variance(const tl_estimate *estimate) {
    return fmax(estimate->observed[TL_BASE] + estimate->observed[TL_NEW_SIDE] - 2 * estimate->covariance, 0);
}

static double counting_variance(const tl_estimate *estimate) {
    return estimate->counting[TL_BASE] + estimate->counting[TL_NEW_SIDE];
}

double tl_relative_variance(const tl_estimate *estimate) {
    double size = estimate->amounts[TL_BASE] + estimate->amounts[TL_NEW_SIDE];
    return fmax(observed_variance(estimate), counting_variance(estimate)) / tl_square(size);
}

double tl_t_squared(const tl_estimate *estimate) {
    double cost = tl_cost_of(estimate);
    return cost == 0 ? 0 : cost * cost / fmax(observed_variance(estimate), counting_variance(estimate));
}

bool tl_is_significant(const tl_estimate *estimate, double alpha) {
    double size = fabs(tl_cost_of(estimate));
    return size > 0 && tl_t_tails(size / sqrt(counting_variance(estimate)), INFINITY) < alpha &&
           tl_t_tails(size / sqrt(observed_variance(estimate)), estimate->freedom) < alpha;
}

// Fieller's interval: the quotients q for which new - q * base is within its margin of zero. The variances
// and the covariance come multiplied by the squared critical value.
static tl_interval fieller(const double amounts[TL_SIDES], double base_variance, double new_variance,
                           double covariance) {
    double base = amounts[TL_BASE], new = amounts[TL_NEW_SIDE];
    double a = base * base - base_variance, b = base * new - covariance, c = new *new - new_variance;
    double far = b + sqrt(fmax(b * b - a * c, 0));
    return (tl_interval){.margin = sqrt(fmax(base_variance + new_variance - 2 * covariance, 0)),
                         .low = c <= 0 || new <= 0 ? -1
                                : far > 0          ? c / far - 1
                                                   : INFINITY,
                         .high = a <= 0 ? INFINITY : far / a - 1};
}

tl_interval tl_interval_of(const tl_estimate *estimate, double alpha) {
    const double *observed = estimate->observed, *counting = estimate->counting;
    double t = tl_square(tl_t_critical(alpha, estimate->freedom)),
           z = tl_square(tl_t_critical(alpha, INFINITY));
    if (t * observed_variance(estimate) > z * counting_variance(estimate))
        return fieller(estimate->amounts, t * observed[TL_BASE], t * observed[TL_NEW_SIDE],
                       t * estimate->covariance);
    return fieller(estimate->amounts, z * counting[TL_BASE], z * counting[TL_NEW_SIDE], 0);
}
