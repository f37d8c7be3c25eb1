#include "analyzer/compare/inference/tables.h"

#include "analyzer/compare/inference/changes.h"
#include "analyzer/compare/inference/marking.h"

#include <math.h>
#include <string.h>

enum {
    MOST_CALLS = 20 // Checking each takes a pass over the stacks.
};

// Where amounts need the rest to be measured against, a part without one gets no verdict from them.
static bool can_be_judged(const tl_study *study, const tl_change *change) {
    return change->is_relative || !study->is_relative || study->criteria->design != TL_DESIGN_UNKNOWN;
}

static void fill_row(const tl_study *study, const tl_sums *sums, bool adjusts, tl_comparison_row *row) {
    double share = tl_share_of(study, sums);
    row->own = tl_change_of_part(study, sums, adjusts, study->criteria->error_rate * share);
    row->is_small = share < study->criteria->min_cost / 2 && !tl_is_change(row->own.verdict);
    if (tl_is_change(row->own.verdict) && (row->is_unreliable || !can_be_judged(study, &row->own)))
        row->own.verdict = TL_INCONCLUSIVE;
}

// 0 for a call that says no more than the function's row or the total does.
static double size_of_call(const tl_study *study, uint32_t function) {
    const tl_sums *call = &study->sums[TL_PART_CALL][function];
    double share = tl_share_of(study, call);
    double in_callees = share - tl_share_of(study, &study->sums[TL_PART_FUNCTION][function]);
    return in_callees < study->criteria->min_cost || tl_is_nearly_all(study, call) ? 0 : share * (1 - share);
}

static bool list_changed_calls(tl_arena *arena, const tl_study *study, bool adjusts,
                               tl_comparison *comparison) {
    double sizes = 0;
    for (uint32_t id = 0; id < study->counts[TL_PART_CALL]; id++) sizes += size_of_call(study, id);
    for (uint32_t id = 0; id < study->counts[TL_PART_CALL]; id++) {
        double size = size_of_call(study, id);
        if (size <= 0) continue;
        const tl_sums *sums = &study->sums[TL_PART_CALL][id];
        const tl_function *function = &comparison->merged->functions.items[id];
        tl_comparison_row call = {
            .name = comparison->names[id],
            .module = *function->module ? function->module : NULL,
            .file = function->file,
            .line = function->line,
            .function = id,
            .counts = {llround(sums->samples[TL_BASE]), llround(sums->samples[TL_NEW_SIDE])},
            .own = tl_change_of_part(study, sums, adjusts, study->criteria->error_rate * size / sizes)};
        const tl_culprit *culprit = &comparison->culprit;
        bool is_culprit = culprit->name && culprit->kind == TL_PART_CALL && culprit->function == id;
        if (is_culprit) call.own = culprit->change;
        if ((is_culprit || (tl_is_change(call.own.verdict) && can_be_judged(study, &call.own))) &&
            !TL_PUSH(arena, &comparison->calls, call))
            return false;
    }
    return true;
}

static int compare_costs(const void *left, const void *right) {
    const tl_comparison_row *a = left, *b = right;
    int order = TL_COMPARE(fabs(b->own.cost), fabs(a->own.cost));
    return order ? order : TL_COMPARE(a->function, b->function);
}

static void keep_largest_real_calls(const tl_study *study, tl_comparison *comparison) {
    tl_comparison_rows *calls = &comparison->calls;
    size_t kept = 0;
    TL_SORT(calls, compare_costs);
    for (size_t i = 0; i < calls->count; i++) {
        tl_program_part call = {TL_PART_CALL, calls->items[i].function};
        bool is_culprit = comparison->culprit.name && comparison->culprit.function == call.id;
        if (is_culprit || (i < MOST_CALLS && !tl_has_only_moved(study, call)))
            calls->items[kept++] = calls->items[i];
    }
    calls->count = kept;
}

bool tl_fill_tables(tl_arena *arena, const tl_study *study, bool adjusts, tl_comparison *comparison) {
    for (size_t i = 0; i < comparison->rows.count; i++)
        fill_row(study, &study->sums[TL_PART_ROW][i], adjusts, &comparison->rows.items[i]);
    if (!list_changed_calls(arena, study, adjusts, comparison)) return false;
    keep_largest_real_calls(study, comparison);
    return tl_ok(arena->diag);
}

void tl_withhold_row_verdicts(tl_comparison *comparison) {
    comparison->calls.count = 0;
    TL_EACH(tl_comparison_row, row, &comparison->rows) {
        if (tl_is_change(row->own.verdict)) row->own.verdict = TL_INCONCLUSIVE;
    }
}

static int compare_rows(const tl_comparison_row *a, const tl_comparison_row *b, tl_verdict first) {
    int a_class = tl_is_change(a->own.verdict) + (a->own.verdict == first);
    int b_class = tl_is_change(b->own.verdict) + (b->own.verdict == first);
    int order = TL_COMPARE(b_class, a_class);
    if (!order && !a_class) order = TL_COMPARE(a->is_small, b->is_small);
    if (!order) order = TL_COMPARE(fabs(b->own.cost), fabs(a->own.cost));
    if (!order) order = TL_COMPARE(b->own.amounts[TL_NEW_SIDE], a->own.amounts[TL_NEW_SIDE]);
    if (!order) order = strcmp(a->name, b->name);
    if (!order) order = strcmp(a->file ? a->file : "", b->file ? b->file : "");
    return order ? order : TL_COMPARE(a->line, b->line);
}

static int compare_regressed_first(const void *a, const void *b) {
    return compare_rows(a, b, TL_REGRESSED);
}

static int compare_improved_first(const void *a, const void *b) {
    return compare_rows(a, b, TL_IMPROVED);
}

static void put_culprit_first(const tl_comparison *comparison, const tl_comparison_rows *rows) {
    for (size_t i = 1; comparison->culprit.name && i < rows->count; i++) {
        tl_comparison_row row = rows->items[i];
        if (row.function == TL_NONE || row.function != comparison->culprit.function ||
            row.own.verdict != comparison->verdict)
            continue;
        memmove(rows->items + 1, rows->items, i * sizeof row);
        rows->items[0] = row;
    }
}

void tl_rank_tables(tl_comparison *comparison) {
    bool improved = comparison->verdict == TL_IMPROVED;
    TL_SORT(&comparison->rows, improved ? compare_improved_first : compare_regressed_first);
    TL_SORT(&comparison->calls, improved ? compare_improved_first : compare_regressed_first);
    put_culprit_first(comparison, &comparison->rows);
    put_culprit_first(comparison, &comparison->calls);
}
