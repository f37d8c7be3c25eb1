#include "analyzer/compare/gaps.h"

#include <math.h>

static const double CLEAR_ALPHA = 0.002;
// Gaps that changed by less than this are not worth the noise of all of them.
static const double NOTABLE_CHANGE = 0.05;

// `at_usual_gaps` is what the row's samples would weigh if each had its unit's mean gap.
static bool gaps_changed(const tl_measurements *table, size_t row, const tl_quantity *at_usual_gaps) {
    tl_quantity time = tl_row_quantity(table, row);
    if (fmin(time.samples[TL_BASE], time.samples[TL_NEW_SIDE]) <= 0) return true;
    time.samples[TL_BASE] = time.samples[TL_NEW_SIDE] = INFINITY;
    tl_contrast gaps = tl_compare_quantities(table, &time, at_usual_gaps, 0);
    double change = fabs(tl_contrast_difference(&gaps));
    return change > NOTABLE_CHANGE * fmin(gaps.ratios[TL_BASE], gaps.ratios[TL_NEW_SIDE]) &&
           change > tl_contrast_interval(&gaps, CLEAR_ALPHA).margin;
}

typedef struct {
    double *of_unit, of_side;
} mean_gaps;

static void even_out_row(const tl_measurements *table, const mean_gaps means[TL_SIDES], size_t row,
                         tl_measurements *evened) {
    tl_quantity time = tl_row_quantity(table, row), even = tl_row_quantity(evened, row);
    double time_sum = 0, usual_sum = 0;
    for (int i = 0; i < TL_SIDES; i++) {
        const tl_measured_side *side = &table->sides[i];
        for (size_t unit = 0; unit < side->units; unit++) {
            usual_sum += even.units[i][unit] =
                side->unit_samples[row * side->units + unit] * means[i].of_unit[unit];
            time_sum += time.units[i][unit];
        }
        evened->sides[i].samples[row] = side->samples[row];
    }
    bool keeps_gaps = gaps_changed(table, row, &even);
    for (int i = 0; usual_sum > 0 && i < TL_SIDES; i++) {
        for (size_t unit = 0; unit < table->sides[i].units; unit++) {
            double amount = keeps_gaps ? time.units[i][unit] : even.units[i][unit] * time_sum / usual_sum;
            if (amount > 0) even.units[i][unit] = amount * means[i].of_side / means[i].of_unit[unit];
        }
    }
}

bool tl_even_out_gaps(tl_arena *arena, const tl_measurements *table, tl_measurements *evened) {
    mean_gaps means[TL_SIDES];
    evened->rows = table->rows;
    for (int i = 0; i < TL_SIDES; i++) {
        const tl_measured_side *side = &table->sides[i];
        means[i] =
            (mean_gaps){TL_NEW(arena, double, side->units), side->total / fmax(side->total_samples, 1)};
        if (!tl_begin_measured_side(arena, evened, i, side->units, side->is_one_run)) return false;
        for (size_t unit = 0; unit < side->units; unit++) {
            double samples = 0;
            for (size_t row = 0; row < table->rows; row++)
                samples += side->unit_samples[row * side->units + unit];
            means[i].of_unit[unit] = side->totals[unit] / fmax(samples, 1);
        }
    }
    for (size_t row = 0; row < table->rows; row++) even_out_row(table, means, row, evened);
    tl_total_measurements(evened);
    return true;
}
