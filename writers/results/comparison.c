#include "writers/results/comparison.h"

#include "writers/comparison/table.h"
#include "writers/comparison/wording.h"

#include <math.h>

static const double NOTABLE_COST = 0.001;

enum {
    DEFAULT_ROWS = 10,
    DEFAULT_ROWS_FOR_SCRIPTS = 20,
    MOST_CALLS_SHOWN = 5
};

size_t tl_default_comparison_rows(const tl_comparison *comparison, tl_result_format format) {
    bool for_scripts = format == TL_FORMAT_JSON || format == TL_FORMAT_CSV;
    size_t rows = 0, most = for_scripts ? DEFAULT_ROWS_FOR_SCRIPTS : DEFAULT_ROWS;
    TL_EACH(const tl_comparison_row, row, &comparison->rows) {
        bool is_dull = row->is_small && !for_scripts &&
                       fabs(row->own.cost) < NOTABLE_COST * comparison->whole.amounts[TL_BASE];
        if (!tl_is_change(row->own.verdict) && (rows >= most || is_dull)) break;
        rows++;
    }
    return TL_MAX(rows, 1);
}

// Just enough of a comparison to show amounts of another metric.
static tl_comparison in_unit_of(const tl_comparison *comparison, tl_metric metric) {
    return (tl_comparison){.kind = tl_metric_describe(metric)->kind,
                           .normalization = comparison->normalization};
}

static void json_change(tl_json *json, const tl_comparison *unit, const tl_change *change) {
    for (int side = 0; side < TL_SIDES; side++)
        tl_json_number(json, tl_side_name(side), tl_in_json_unit(unit, change->amounts[side]));
    tl_json_number(json, "change", change->change);
    tl_json_number(json, "change_low", change->low);
    tl_json_number(json, "change_high", change->high);
}

static void json_totals(tl_json *json, const char *key, const tl_comparison *comparison,
                        const tl_further_totals *totals) {
    tl_json_begin_array(json, key);
    TL_EACH(const tl_further_total, total, totals) {
        tl_comparison unit = in_unit_of(comparison, total->metric);
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "name", tl_total_name(total));
        tl_json_string(json, "unit",
                       comparison->normalization == TL_PER_TOTAL ? "share"
                                                                 : tl_metric_describe(total->metric)->unit);
        json_change(json, &unit, &total->change);
        tl_json_number(json, "new_recorded", tl_in_json_unit(&unit, total->change.recorded_new));
        tl_json_string(json, "verdict", tl_verdict_name(total->change.verdict));
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void json_culprit(tl_json *json, const tl_comparison *comparison) {
    const tl_culprit *culprit = &comparison->culprit;
    if (!culprit->name) {
        tl_json_null(json, "culprit");
        return;
    }
    tl_comparison unit = in_unit_of(comparison, culprit->metric);
    tl_json_begin_object(json, "culprit");
    tl_json_string(json, "name", culprit->name);
    tl_json_string(json, "display", culprit->display);
    tl_json_string(json, "kind", tl_part_kind_name(culprit->kind));
    tl_json_string(json, "file", culprit->file);
    tl_json_number(json, "line", culprit->file ? (double)culprit->line : NAN);
    tl_json_string(json, "metric", tl_metric_describe(culprit->metric)->name);
    json_change(json, &unit, &culprit->change);
    tl_json_end_object(json);
}

static void json_settings(tl_json *json, const tl_comparison *comparison) {
    static const char *const normalizations[] = {"none", "time", "share", "work"};
    static const char *const designs[] = {"unknown", "vouched", "turns", "pairs"};
    tl_json_string(json, "metric", comparison->metric);
    tl_json_string(json, "unit", comparison->normalization == TL_PER_TOTAL ? "share" : comparison->unit);
    tl_json_string(json, "by", comparison->row_noun);
    tl_json_string(json, "normalize", normalizations[comparison->normalization]);
    tl_json_string(json, "design", designs[comparison->design]);
    tl_json_number(json, "threshold", comparison->threshold);
    tl_json_number(json, "min_cost", comparison->min_cost);
    tl_json_number(json, "confidence", comparison->confidence);
    for (int side = 0; side < TL_SIDES; side++) {
        tl_json_begin_object(json, tl_side_name(side));
        tl_json_unsigned(json, "recordings", comparison->sides[side].recordings);
        tl_json_milliseconds(json, "duration_ms", comparison->sides[side].duration);
        tl_json_integer(json, "count", comparison->sides[side].count);
        tl_json_end_object(json);
    }
}

static void write_json(const tl_printer *printer, const tl_comparison *comparison, size_t limit) {
    tl_arena *arena = printer->arena;
    tl_table rows = tl_comparison_table(arena, comparison, &comparison->rows, NULL, limit);
    tl_table calls = tl_comparison_table(arena, comparison, &comparison->calls, NULL, limit);
    const char *key = tl_format(arena, "%ss", comparison->row_noun);
    const char *summary = tl_comparison_summary(arena, comparison),
               *advice = tl_comparison_advice(arena, comparison);
    if (!tl_ok(arena->diag)) return;
    tl_json json = tl_begin_result(printer);
    tl_json_string(&json, "verdict", tl_verdict_name(comparison->verdict));
    tl_json_string(&json, "summary", summary);
    tl_json_string(&json, "advice", advice);
    json_culprit(&json, comparison);
    json_settings(&json, comparison);
    tl_json_begin_object(&json, "total");
    json_change(&json, comparison, &comparison->whole);
    tl_json_number(&json, "new_recorded", tl_in_json_unit(comparison, comparison->whole.recorded_new));
    tl_json_string(&json, "verdict", tl_verdict_name(comparison->whole.verdict));
    tl_json_end_object(&json);
    json_totals(&json, "totals", comparison, &comparison->totals);
    json_totals(&json, "apart", comparison, &comparison->apart);
    tl_json_number(&json, "drift", comparison->drift);
    tl_json_number(&json, "machine_slowdown", comparison->machine_slowdown);
    tl_json_table(&json, "calls", &calls);
    tl_json_table(&json, key, &rows);
    tl_json_unsigned(&json, "rows_left_out", comparison->rows.count - tl_row_count(&rows));
    tl_end_result(printer, &json);
}

// "+11.7%; +0.7% to +22.9%"
static const char *with_interval(tl_arena *arena, const tl_change *change) {
    tl_shown interval = tl_show_interval(change);
    const char *text = tl_format(arena, "%s%s%s", tl_show_change(change->change).text,
                                 *interval.text ? "; " : "", interval.text);
    return text ? text : "";
}

static void write_total(const tl_printer *printer, const tl_comparison *comparison) {
    const tl_change *whole = &comparison->whole;
    const tl_comparison_side *sides = comparison->sides;
    const char *total = comparison->normalization == TL_PER_TOTAL
                            ? "as shares of the total"
                            : tl_format(printer->arena, "from %s to %s %s in all (%s)",
                                        tl_show_amount(comparison, whole->amounts[TL_BASE]).text,
                                        tl_show_amount(comparison, whole->amounts[TL_NEW_SIDE]).text,
                                        tl_amount_basis(comparison), with_interval(printer->arena, whole));
    if (!total) return;
    tl_write_note(printer, "%s, %zu base %s%s against %zu new: %s.%s", comparison->title,
                  sides[TL_BASE].recordings, comparison->merged ? "recording" : "snapshot",
                  tl_plural(sides[TL_BASE].recordings), sides[TL_NEW_SIDE].recordings, total,
                  comparison->design == TL_DESIGN_TURNS
                      ? " They ran in turns, from start to exit, so the total counts."
                      : "");
}

static void write_totals(const tl_printer *printer, const char *lead, const tl_comparison *comparison,
                         const tl_further_totals *totals) {
    const char *text = lead;
    TL_EACH(const tl_further_total, total, totals) {
        tl_comparison unit = in_unit_of(comparison, total->metric);
        if (!text) return;
        text = tl_format(printer->arena, "%s%s%s from %s to %s (%s).", text, *text ? " " : "",
                         tl_total_title(total), tl_show_amount(&unit, total->change.amounts[TL_BASE]).text,
                         tl_show_amount(&unit, total->change.amounts[TL_NEW_SIDE]).text,
                         with_interval(printer->arena, &total->change));
    }
    if (text && totals->count) tl_write_note(printer, "%s", text);
}

static void write_legend(const tl_printer *printer, const tl_comparison *comparison, size_t shown) {
    bool is_relative = false;
    for (size_t i = 0; i < shown; i++) is_relative |= comparison->rows.items[i].own.is_relative;
    if (is_relative)
        tl_write_note(
            printer,
            "New amounts are scaled to the base side's pace: the unchanged rest of the program moved by %s.",
            tl_show_change(comparison->drift).text);
    write_totals(printer, "Not counted above:", comparison, &comparison->apart);
    if (shown < comparison->rows.count)
        tl_write_note(printer, "%zu more; -n 0 shows all.", comparison->rows.count - shown);
    // A pull request's readers do not see standard error.
    const tl_diag *diag = printer->arena->diag;
    for (size_t i = 0; printer->format == TL_FORMAT_MARKDOWN && i < diag->warning_count; i++)
        tl_write_note(printer, "Warning: %s", diag->warnings[i].message);
}

static void write_tables(const tl_printer *printer, const tl_comparison *comparison, size_t limit) {
    char *title = tl_copy_string(printer->arena, comparison->row_noun);
    if (!title) return;
    title[0] = (char)(title[0] - 'a' + 'A');
    tl_table calls = tl_comparison_table(printer->arena, comparison, &comparison->calls,
                                         "Call, with all that it calls", MOST_CALLS_SHOWN);
    tl_table rows = tl_comparison_table(printer->arena, comparison, &comparison->rows, title, limit);
    if (printer->format != TL_FORMAT_CSV) tl_write_table(printer, &calls);
    tl_write_table(printer, &rows);
    write_legend(printer, comparison, tl_row_count(&rows));
}

void tl_write_comparison(const tl_printer *printer, const tl_comparison *comparison, size_t rows) {
    static const char *const verdicts[] = {"Unchanged", "Regressed", "Improved", "Inconclusive"};
    if (printer->format == TL_FORMAT_JSON) {
        write_json(printer, comparison, rows);
        return;
    }
    const char *summary = tl_comparison_summary(printer->arena, comparison);
    const char *advice = tl_comparison_advice(printer->arena, comparison);
    const char *adjustment = tl_speed_adjustment(printer->arena, comparison);
    if (!tl_ok(printer->arena->diag)) return;
    tl_write_heading(printer, "%s: %s", verdicts[comparison->verdict], summary);
    if (advice) tl_write_note(printer, "%s", advice);
    write_total(printer, comparison);
    if (adjustment) tl_write_note(printer, "%s", adjustment);
    write_totals(printer, "", comparison, &comparison->totals);
    write_tables(printer, comparison, rows);
}
