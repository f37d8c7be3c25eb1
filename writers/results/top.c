#include "writers/results/top.h"

#include "writers/results/profile.h"

enum {
    WAITS_IN_TEXT = 3,
    WAITS_IN_JSON = 20
};

static const struct {
    const char *key, *title;
} groupings[] = {{"functions", "Function"}, {"modules", "Module"}, {"namespaces", "Namespace"},
                 {"threads", "Thread"},     {"types", "Type"},     {"categories", "Category"}};

static tl_table make_table(const tl_printer *printer, const tl_top_result *top, size_t rows) {
    const tl_profile *profile = &top->profile;
    tl_cell_kind weight = tl_metric_describe(profile->metric)->kind;
    bool functions = top->grouping == TL_BY_FUNCTION, threads = top->grouping == TL_BY_THREAD;
    bool categories = top->grouping == TL_BY_CATEGORY;
    bool types = top->grouping == TL_BY_LABEL, flat = threads || types || categories;
    // The runtime may not give the size of an allocated object, and then their number is not known.
    bool counts_known = profile->counts_objects || profile->metric != TL_METRIC_ALLOC;
    const tl_column columns[] = {
        {"name", NULL, .kind = TL_CELL_NAME},
        {threads ? "id" : NULL, NULL, .kind = TL_CELL_ID},
        {functions ? "module" : NULL, NULL, .kind = TL_CELL_NAME},
        {functions ? "signature" : NULL, NULL, .kind = TL_CELL_NAME},
        {functions ? "category" : NULL, NULL, .kind = TL_CELL_TEXT},
        {"self", flat ? "Total" : "Self", .kind = weight},
        {"self_share", "Share", .kind = TL_CELL_HEAT},
        {"total", flat ? NULL : "Total", .kind = weight},
        {"total_share", flat ? NULL : "Share", .kind = TL_CELL_SHARE},
        {"self_samples", NULL, .kind = TL_CELL_COUNT},
        {"total_samples", NULL, .kind = TL_CELL_COUNT},
        {types ? "count" : NULL, types && profile->counts_objects ? "Objects" : NULL, .kind = TL_CELL_COUNT},
        {NULL, types && profile->metric == TL_METRIC_WAIT ? "Call" : groupings[top->grouping].title,
         .kind = TL_CELL_NAME},
        {NULL, "Module", .kind = TL_CELL_NAME, .optional = true},
        {NULL, categories ? "Meaning" : NULL, .kind = TL_CELL_TEXT, .optional = true},
        {functions ? "file" : NULL, NULL, .kind = TL_CELL_NAME},
        {functions ? "line" : NULL, NULL, .kind = TL_CELL_ID},
        {functions ? "display" : NULL, NULL, .kind = TL_CELL_NAME},
        {functions ? "inlined" : NULL, NULL, .kind = TL_CELL_FLAG},
    };
    tl_table table = tl_table_copying(printer->arena, columns, TL_COUNT_OF(columns));
    const char **names = functions ? tl_profile_display_names(printer->arena, profile) : NULL;
    for (size_t i = 0; i < rows && tl_ok(printer->arena->diag); i++) {
        const tl_total *row = &top->totals.rows.items[i];
        tl_function function = functions ? profile->functions.items[row->id] : (tl_function){0};
        tl_add_text(&table, row->name);
        tl_add_integer(&table, threads ? (int64_t)profile->threads.items[row->id].id : 0);
        tl_add_text(&table, function.module);
        tl_add_text(&table, function.signature);
        tl_add_text(&table, function.category ? tl_category_name(function.category) : NULL);
        tl_add_integer(&table, row->self.weight);
        tl_add_number(&table, tl_share(profile, row->self, top->totals.whole));
        tl_add_integer(&table, row->total.weight);
        tl_add_number(&table, tl_share(profile, row->total, top->totals.whole));
        tl_add_integer(&table, tl_sample_count(profile, row->self));
        tl_add_integer(&table, tl_sample_count(profile, row->total));
        tl_add_cell(&table, (tl_cell){.missing = !counts_known, .integer = row->total.samples});
        tl_add_text(&table, names ? tl_function_label(printer->arena, names[row->id], top->inlined[row->id])
                                  : row->name);
        tl_add_text(&table, function.module);
        tl_add_text(&table, categories ? tl_explain_category((tl_category)row->id) : NULL);
        tl_add_location(&table, function.file, function.line);
        tl_add_text(&table, function.display);
        tl_add_integer(&table, functions && top->inlined[row->id]);
    }
    return table;
}

static void write_json(const tl_printer *printer, const tl_top_result *top, size_t rows,
                       const tl_table *table) {
    tl_json json = tl_begin_result(printer);
    tl_json_profile_basis(&json, &top->profile, top->totals.whole);
    tl_json_table(&json, groupings[top->grouping].key, table);
    tl_json_integer(&json, "rows_left_out", (int64_t)(top->totals.rows.count - rows));
    tl_json_milliseconds(&json, "waiting_ms", top->waiting.whole.weight);
    tl_json_begin_array(&json, "waiting_in");
    for (size_t i = 0;
         i < TL_MIN(top->waiting.rows.count, WAITS_IN_JSON) && top->waiting.rows.items[i].self.samples; i++) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "leaf", top->waiting.rows.items[i].name);
        tl_json_milliseconds(&json, "ms", top->waiting.rows.items[i].self.weight);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_result(printer, &json);
}

static void write_waiting(const tl_printer *printer, const tl_totals *waiting) {
    const char *leaves = "";
    for (size_t i = 0; leaves && i < TL_MIN(waiting->rows.count, WAITS_IN_TEXT); i++) {
        const tl_total *row = &waiting->rows.items[i];
        if (i && row->self.weight < waiting->whole.weight / 100) break;
        leaves = tl_format(printer->arena, "%s%s%s (%s)", leaves, i ? ", " : "", row->name,
                           tl_show_duration(row->self.weight).text);
    }
    if (leaves && *leaves)
        tl_write_note(
            printer,
            "Left out: %s of waiting or in native code, most of it under %s. --metric wall counts it.",
            tl_show_duration(waiting->whole.weight).text, leaves);
}

void tl_write_top(const tl_printer *printer, const tl_top_result *top, size_t row_limit) {
    size_t rows = TL_MIN(row_limit, top->totals.rows.count);
    tl_table table = make_table(printer, top, rows);
    if (printer->format == TL_FORMAT_JSON) {
        write_json(printer, top, rows, &table);
        return;
    }
    tl_write_profile_heading(printer, &top->profile, top->totals.whole);
    tl_write_table(printer, &table);
    if (rows < top->totals.rows.count)
        tl_write_note(printer, "%zu more; -n 0 shows all.", top->totals.rows.count - rows);
    const char *split = tl_show_categories(printer->arena, &top->categories);
    if (split && *split)
        tl_write_note(printer,
                      "By category: %s. --own-code charges it all to the functions of yours that cause it.",
                      split);
    if (top->grouping == TL_BY_CATEGORY && top->profile.has_ticks)
        tl_write_note(
            printer,
            "The runtime's sampler cannot see the collector, the JIT or the loader; the kernel's can.");
    write_waiting(printer, &top->waiting);
    if (top->grouping == TL_BY_FUNCTION) tl_note_unknown_inlining(printer, &top->profile);
}
