#include "analyzer/compare/measurements.h"

bool tl_begin_measured_side(tl_arena *arena, tl_measurements *table, int side, size_t units,
                            bool is_one_run) {
    table->sides[side] = (tl_measured_side){
        .units = units,
        .is_one_run = is_one_run,
        .amounts = tl_alloc(arena, table->rows + 1, units * sizeof(double)),
        .samples = TL_NEW(arena, double, table->rows + 1),
        .seconds = TL_NEW(arena, double, units),
        .totals = TL_NEW(arena, double, units),
    };
    return tl_ok(arena->diag);
}

void tl_add_row(const tl_measured_side *side, size_t row, double factor, double *sums) {
    const double *amounts = tl_row_amounts(side, row);
    for (size_t unit = 0; unit < side->units; unit++) sums[unit] += factor * amounts[unit];
}

void tl_total_measurements(tl_measurements *table) {
    for (tl_measured_side *side = table->sides; side != table->sides + TL_SIDES; side++) {
        for (size_t row = 0; row < table->rows; row++) tl_add_row(side, row, 1, side->totals);
        side->total = tl_sum(side->totals, side->units);
        side->total_samples = tl_sum(side->samples, table->rows);
    }
}

tl_quantity tl_row_quantity(const tl_measurements *table, size_t row) {
    const tl_measured_side *base = &table->sides[TL_BASE], *new = &table->sides[TL_NEW_SIDE];
    return (tl_quantity){{tl_row_amounts(base, row), tl_row_amounts(new, row)},
                         {base->samples[row], new->samples[row]}};
}

tl_contrast tl_compare_quantities(const tl_measurements *table, const tl_quantity *amount,
                                  const tl_quantity *reference, double unmeasured) {
    tl_series series[TL_SIDES];
    for (int i = 0; i < TL_SIDES; i++) {
        const tl_measured_side *side = &table->sides[i];
        series[i] = (tl_series){amount->units[i], reference->units[i], side->units,
                                side->is_one_run, amount->samples[i],  reference->samples[i]};
    }
    return tl_contrast_of(series, unmeasured);
}
