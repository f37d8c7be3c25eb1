#include "writers/html/comparison_page.h"

#include "writers/comparison/table.h"
#include "writers/comparison/wording.h"
#include "writers/html/page_tree.h"

#include <math.h>

enum {
    MOST_ROWS = 3000,
    MOST_NODES = 30000
};

static const char *const side_keys[] = {"base", "new"};

// JSON has no infinity: `change` is null for growth from nothing, as is an end that an interval lacks.
static void write_change(tl_json *json, const tl_change *change) {
    for (int side = 0; side < TL_SIDES; side++) tl_json_number(json, side_keys[side], change->amounts[side]);
    tl_json_number(json, "change", change->change);
    tl_json_number(json, "low", change->low);
    tl_json_number(json, "high", change->high);
    tl_json_number(json, "cost", change->cost);
    tl_json_bool(json, "relative", change->is_relative);
    tl_json_string(json, "shown_change", tl_show_change(change->change).text);
    tl_json_string(json, "shown_interval", tl_show_interval(change).text);
    tl_json_string(json, "verdict", tl_verdict_name(change->verdict));
}

static void write_function(tl_page *page, const tl_comparison *comparison, uint32_t function) {
    const tl_profile *merged = comparison->merged;
    if (merged && function != TL_NONE)
        tl_json_integer(&page->json, "func",
                        tl_page_function(page, merged, &merged->functions.items[function]));
}

static void write_row(tl_page *page, const tl_comparison *comparison, const tl_comparison_row *row) {
    tl_json *json = &page->json;
    tl_json_begin_object(json, NULL);
    if (strcmp(comparison->row_noun, "type") == 0)
        tl_page_type_name(page, row->name);
    else
        tl_json_string(json, "name", row->name);
    tl_json_string(json, "base_name", row->base_name);
    write_function(page, comparison, row->function);
    tl_json_bool(json, "small", row->is_small);
    tl_page_place(page, row->file, row->line);
    write_change(json, &row->own);
    tl_json_end_object(json);
}

static void write_rows(tl_page *page, const char *key, const tl_comparison *comparison,
                       const tl_comparison_rows *rows) {
    tl_json_begin_array(&page->json, key);
    for (size_t i = 0; i < TL_MIN(rows->count, MOST_ROWS); i++) write_row(page, comparison, &rows->items[i]);
    tl_json_end_array(&page->json);
}

static void write_culprit(tl_page *page, const tl_comparison *comparison) {
    const tl_culprit *culprit = &comparison->culprit;
    const tl_metric_info *metric = tl_metric_describe(culprit->metric);
    tl_json *json = &page->json;
    tl_json_begin_object(json, "culprit");
    tl_json_string(json, "name", culprit->display);
    tl_json_string(json, "kind", tl_part_kind_name(culprit->kind));
    tl_json_string(json, "title", metric->title);
    tl_page_unit(page, metric->kind);
    write_function(page, comparison, culprit->function);
    tl_page_place(page, culprit->file, culprit->line);
    write_change(json, &culprit->change);
    tl_json_end_object(json);
}

static void write_totals(tl_page *page, const char *key, const tl_further_totals *totals) {
    tl_json *json = &page->json;
    tl_json_begin_array(json, key);
    TL_EACH(const tl_further_total, total, totals) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "name", tl_total_title(total));
        tl_page_unit(page, tl_metric_describe(total->metric)->kind);
        write_change(json, &total->change);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void write_changes(tl_page *page, const tl_comparison *comparison) {
    tl_json *json = &page->json;
    tl_json_begin_object(json, "whole");
    write_change(json, &comparison->whole);
    tl_json_end_object(json);
    if (comparison->culprit.name) write_culprit(page, comparison);
    write_totals(page, "totals", &comparison->totals);
    write_totals(page, "apart", &comparison->apart);
    write_rows(page, "calls", comparison, &comparison->calls);
    write_rows(page, "rows", comparison, &comparison->rows);
    tl_json_unsigned(json, "row_count", comparison->rows.count);
}

static void write_sides(tl_json *json, const tl_comparison *comparison, const char *const names[TL_SIDES]) {
    tl_json_begin_array(json, "sides");
    for (int side = 0; side < TL_SIDES; side++) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "name", names[side]);
        tl_json_unsigned(json, "recordings", comparison->sides[side].recordings);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

// Whole numbers in proportion to what each stack weighs on both sides together.
static int64_t *weigh_stacks(tl_arena *arena, const tl_comparison *comparison, double scale) {
    size_t count = tl_profile_stack_count(comparison->merged);
    double *const *amounts = comparison->stack_amounts;
    int64_t *weights = TL_NEW(arena, int64_t, count);
    double total = 0;
    for (size_t i = 0; i < count; i++) total += amounts[TL_BASE][i] + amounts[TL_NEW_SIDE][i];
    for (size_t i = 0; weights && i < count; i++) {
        double share = (amounts[TL_BASE][i] + amounts[TL_NEW_SIDE][i]) / total;
        if (share > 0 && share <= 1) weights[i] = (int64_t)ceil(share * scale);
    }
    return weights;
}

static bool write_flame(tl_page *page, const tl_comparison *comparison) {
    const double scale = 1e15;
    tl_json *json = &page->json;
    const int64_t *weights = weigh_stacks(page->arena, comparison, scale);
    tl_page_tree tree;
    if (!weights || !tl_build_page_tree(page->arena, comparison->merged, weights, MOST_NODES, &tree))
        return false;
    tl_json_begin_object(json, "flame");
    tl_page_add_tree(page, comparison->merged, &tree);
    tl_json_number(json, "pruned_share", (double)tree.pruned_weight / scale);
    for (int side = 0; side < TL_SIDES; side++) {
        double *sums = TL_NEW(page->arena, double, tree.nodes.count);
        if (!sums) return false;
        for (size_t i = 0; i < tl_profile_stack_count(comparison->merged); i++)
            if (weights[i]) sums[tree.stack_nodes[i]] += comparison->stack_amounts[side][i];
        tl_json_begin_array(json, side_keys[side]);
        for (size_t i = 0; i < tree.nodes.count; i++) tl_json_number(json, NULL, sums[i]);
        tl_json_end_array(json);
    }
    tl_json_end_object(json);
    return true;
}

static bool write_page(tl_arena *arena, tl_output *out, const tl_comparison *comparison,
                       const char *const names[TL_SIDES]) {
    static const char *const normalizations[] = {[TL_PER_RECORDING] = "none",
                                                 [TL_PER_SECOND] = "time",
                                                 [TL_PER_TOTAL] = "share",
                                                 [TL_PER_WORK] = "work"};
    const char *title = tl_format(arena, "%s against %s", names[TL_NEW_SIDE], names[TL_BASE]);
    if (!title) return false;
    tl_page page = tl_page_begin(arena, out, title);
    tl_json *json = &page.json;
    tl_json_begin_object(json, "comparison");
    tl_json_string(json, "title", comparison->title);
    tl_page_unit(&page, comparison->kind);
    tl_json_string(json, "noun", comparison->row_noun);
    tl_json_string(json, "normalization", normalizations[comparison->normalization]);
    tl_json_number(json, "threshold", comparison->threshold);
    tl_json_number(json, "confidence", comparison->confidence);
    tl_json_number(json, "drift", comparison->drift);
    tl_json_string(json, "verdict", tl_verdict_name(comparison->verdict));
    tl_json_string(json, "summary", tl_comparison_summary(arena, comparison));
    tl_json_string(json, "advice", tl_comparison_advice(arena, comparison));
    tl_json_string(json, "speed_adjustment", tl_speed_adjustment(arena, comparison));
    write_sides(json, comparison, names);
    write_changes(&page, comparison);
    if (comparison->merged && !write_flame(&page, comparison)) return false;
    tl_json_end_object(json);
    return tl_page_end(&page);
}

bool tl_write_comparison_page(tl_output *out, const tl_comparison *comparison,
                              const char *const names[TL_SIDES]) {
    tl_arena scratch = tl_arena_new(out->arena->diag);
    bool ok = write_page(&scratch, out, comparison, names);
    tl_arena_free(&scratch);
    return ok;
}
