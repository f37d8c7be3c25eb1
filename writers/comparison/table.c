#include "writers/comparison/table.h"

#include "writers/text/table.h"

#include <math.h>
#include <stdio.h>

// An interval's end beyond this says no more than that there is no end.
static const double BOUNDLESS = 100;
static const double LARGEST_SHOWN = 0x1p62;

tl_shown tl_show_change(double change) {
    tl_shown shown = {"new"};
    if (isfinite(change)) snprintf(shown.text, sizeof shown.text, "%+.1f%%", fmin(change, 1e15) * 100);
    return shown;
}

tl_shown tl_show_interval(const tl_change *change) {
    tl_shown shown = {""};
    if (isnan(change->low) || isinf(change->change) || change->amounts[TL_NEW_SIDE] <= 0) return shown;
    if (change->high > BOUNDLESS)
        snprintf(shown.text, sizeof shown.text, "%+.0f%% or more", fmin(change->low, 1e15) * 100);
    else
        snprintf(shown.text, sizeof shown.text, "%+.1f%% to %+.1f%%", change->low * 100, change->high * 100);
    return shown;
}

// Counts and shares keep their fractions.
static tl_cell_kind kind_shown(const tl_comparison *comparison) {
    if (comparison->normalization == TL_PER_TOTAL) return TL_CELL_SHARE;
    return comparison->kind == TL_CELL_COUNT ? TL_CELL_NUMBER : comparison->kind;
}

static tl_cell cell_shown(const tl_comparison *comparison, double amount) {
    if (kind_shown(comparison) > TL_CELL_DURATION) return (tl_cell){.number = amount};
    return (tl_cell){.integer = llround(fmax(fmin(amount, LARGEST_SHOWN), -LARGEST_SHOWN))};
}

tl_shown tl_show_amount(const tl_comparison *comparison, double amount) {
    tl_cell cell = cell_shown(comparison, amount);
    return tl_show_cell(&(tl_column){.kind = kind_shown(comparison)}, &cell);
}

const char *tl_amount_basis(const tl_comparison *comparison) {
    static const char *const bases[] = {"per recording", "per second", "of the total", "per unit of work"};
    return comparison->normalization == TL_PER_RECORDING && !comparison->merged
               ? "per snapshot"
               : bases[comparison->normalization];
}

double tl_in_json_unit(const tl_comparison *comparison, double amount) {
    return kind_shown(comparison) == TL_CELL_DURATION ? amount / TL_NS_PER_MS : amount;
}

const char *tl_display_name_of(const tl_comparison *comparison, const tl_comparison_row *row) {
    return row->function == TL_NONE ? row->name : comparison->display_names[row->function];
}

static void add_finite(tl_table *table, double number) {
    tl_add_cell(table, (tl_cell){.missing = !isfinite(number), .number = number});
}

static void add_row(tl_table *table, const tl_comparison *comparison, const tl_comparison_row *row) {
    const tl_change *own = &row->own;
    tl_add_text(table, row->name);
    for (int side = 0; side < TL_SIDES; side++) {
        tl_add_number(table, tl_in_json_unit(comparison, own->amounts[side]));
        tl_add_cell(table, cell_shown(comparison, own->amounts[side]));
    }
    add_finite(table, own->change);
    add_finite(table, own->low);
    add_finite(table, own->high);
    const char *interval = isinf(own->change) ? "new" : own->amounts[TL_NEW_SIDE] <= 0 ? "gone" : NULL;
    tl_add_text(table, interval ? interval : tl_copy_string(table->arena, tl_show_interval(own).text));
    tl_add_number(table, tl_in_json_unit(comparison, own->cost));
    tl_add_cell(table, cell_shown(comparison, own->cost));
    tl_add_text(table, tl_verdict_name(own->verdict));
    tl_add_text(table, tl_display_name_of(comparison, row));
    tl_add_integer(table, own->is_relative);
    for (int side = 0; side < TL_SIDES; side++) tl_add_integer(table, row->counts[side]);
    tl_add_text(table, row->base_name);
    tl_add_text(table, row->module);
    tl_add_location(table, row->file, row->line);
    tl_add_number(table, tl_in_json_unit(comparison, own->recorded_new));
    tl_add_text(table, tl_display_name_of(comparison, row));
}

tl_table tl_comparison_table(tl_arena *arena, const tl_comparison *comparison, const tl_comparison_rows *rows,
                             const char *name_title, size_t limit) {
    tl_cell_kind amount = kind_shown(comparison);
    const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},
        {"base", NULL, .kind = TL_CELL_NUMBER},
        {NULL, "Base", .kind = amount},
        {"new", NULL, .kind = TL_CELL_NUMBER},
        {NULL, "New", .kind = amount},
        {"change", "Change", .kind = TL_CELL_SHARE, .show_sign = true},
        {"change_low", NULL, .kind = TL_CELL_SHARE},
        {"change_high", NULL, .kind = TL_CELL_SHARE},
        {NULL, "Interval", .kind = TL_CELL_TEXT, .optional = true},
        {"cost", NULL, .kind = TL_CELL_NUMBER},
        {NULL, "Cost", .kind = amount, .show_sign = true, .optional = true},
        {"verdict", "Verdict", .kind = TL_CELL_TEXT},
        {NULL, name_title, .kind = TL_CELL_NAME},
        {"against_rest", NULL, .kind = TL_CELL_FLAG},
        {"base_count", NULL, .kind = TL_CELL_COUNT},
        {"new_count", NULL, .kind = TL_CELL_COUNT},
        {"base_name", NULL, .kind = TL_CELL_NAME},
        {"module", NULL, .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
        {"new_recorded", NULL, .kind = TL_CELL_NUMBER},
        {"display", NULL, .kind = TL_CELL_NAME},
    };
    tl_table table = tl_table_copying(arena, columns, TL_COUNT_OF(columns));
    for (size_t i = 0; i < TL_MIN(limit, rows->count) && tl_ok(arena->diag); i++)
        add_row(&table, comparison, &rows->items[i]);
    return table;
}
