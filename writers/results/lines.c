#include "writers/results/lines.h"

#include "base/text.h"
#include "writers/results/profile.h"
#include "writers/text/source.h"

static double share_of(const tl_lines_result *result, tl_amount amount) {
    return tl_share(&result->profile, amount, result->totals.whole);
}

// As little of the path as tells it from the other files shown.
static const char *short_path(const tl_lines_result *result, const char *path) {
    const char *ending = tl_base_name(path);
    TL_EACH(const tl_source_file, other, &result->files) {
        while (other->path != path && ending != path && tl_ends_with(other->path, ending - 1))
            for (ending--; ending != path && !strchr("/\\", ending[-1]);) ending--;
    }
    return ending;
}

static tl_table make_table(const tl_printer *printer, const tl_lines_result *result) {
    const tl_profile *profile = &result->profile;
    tl_cell_kind weight = tl_metric_describe(profile->metric)->kind;
    const tl_column columns[] = {
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
        {"function", NULL, .kind = TL_CELL_NAME},
        {"self", "Self", .kind = weight},
        {"total", "Total", .kind = weight},
        {"share", "Share", .kind = TL_CELL_HEAT},
        {"heat", NULL, .kind = TL_CELL_ID},
        {"self_share", NULL, .kind = TL_CELL_SHARE},
        {"self_samples", NULL, .kind = TL_CELL_COUNT},
        {"total_samples", NULL, .kind = TL_CELL_COUNT},
        {"approximate", NULL, .kind = TL_CELL_FLAG},
        {"module", NULL, .kind = TL_CELL_NAME},
        {NULL, "Line", .kind = TL_CELL_NAME},
        {NULL, "Function", .kind = TL_CELL_NAME},
        {"display", NULL, .kind = TL_CELL_NAME},
        {"inlined", NULL, .kind = TL_CELL_FLAG},
    };
    tl_table table = tl_table_copying(printer->arena, columns, TL_COUNT_OF(columns));
    for (size_t i = 0; i < result->rows; i++) {
        const tl_line_total *row = &result->totals.rows.items[i];
        const tl_function *function = &profile->functions.items[row->function];
        tl_add_location(&table, row->file, row->line);
        tl_add_text(&table, function->name);
        tl_add_integer(&table, row->self.weight);
        tl_add_integer(&table, row->total.weight);
        tl_add_number(&table, share_of(result, row->total));
        tl_add_integer(&table, tl_heat_level(share_of(result, row->total)));
        tl_add_number(&table, share_of(result, row->self));
        tl_add_integer(&table, tl_sample_count(profile, row->self));
        tl_add_integer(&table, tl_sample_count(profile, row->total));
        tl_add_integer(&table, row->approximate);
        tl_add_text(&table, function->module);
        tl_add_text(&table, tl_format(printer->arena, "%s:%u%s", short_path(result, row->file), row->line,
                                      row->approximate ? " ~" : ""));
        tl_add_text(&table, tl_function_label(printer->arena, function->display, row->inlined));
        tl_add_text(&table, function->display);
        tl_add_integer(&table, row->inlined);
    }
    return table;
}

static void write_json(const tl_printer *printer, const tl_lines_result *result, const tl_table *table) {
    tl_json json = tl_begin_result(printer);
    tl_json_profile_basis(&json, &result->profile, result->totals.whole);
    tl_json_cell(&json, "without_line", tl_metric_describe(result->profile.metric)->kind,
                 &(tl_cell){.integer = result->totals.whole.weight - result->totals.placed_weight});
    tl_json_table(&json, "lines", table);
    tl_json_integer(&json, "rows_left_out", (int64_t)(result->totals.rows.count - result->rows));
    tl_json_begin_array(&json, "sources");
    TL_EACH(const tl_source_file, file, &result->files) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "file", file->path);
        tl_json_string(&json, "status", tl_source_status_name(file->source->status));
        tl_json_string(&json, "url", file->source->url);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_result(printer, &json);
}

static const tl_source *source_of(const tl_lines_result *result, const char *path) {
    TL_EACH(const tl_source_file, file, &result->files) {
        if (file->path == path) return file->source;
    }
    return NULL;
}

static void write_quickfix(const tl_printer *printer, const tl_lines_result *result) {
    const tl_profile *profile = &result->profile;
    for (size_t i = 0; i < result->rows; i++) {
        const tl_line_total *row = &result->totals.rows.items[i];
        double share = share_of(result, row->total);
        const tl_source *source = source_of(result, row->file);
        const char *message = tl_format(
            printer->arena, "%s %s, heat %d (%s, self %s) in %s%s", tl_show_percent(share).text,
            tl_metric_describe(profile->metric)->name, tl_heat_level(share),
            tl_show_weight(profile, row->total.weight).text, tl_show_weight(profile, row->self.weight).text,
            tl_function_label(printer->arena, profile->functions.items[row->function].display, row->inlined),
            row->approximate ? " (approximate line)" : "");
        if (source && message) tl_write_quickfix(printer->out, source, row->file, row->line, message);
    }
}

static int compare_marks(const void *a, const void *b) {
    return TL_COMPARE(((const tl_line_mark *)a)->line, ((const tl_line_mark *)b)->line);
}

// Prints nothing for a file in which no row that is shown has any heat, unless the user asked for it.
static void write_source(const tl_printer *printer, const tl_lines_result *result, const tl_source_file *file,
                         tl_lines_layout layout) {
    TL_ARRAY(tl_line_mark) marks = {0};
    bool any_hot = false;
    for (size_t i = 0; i < result->totals.rows.count; i++) {
        const tl_line_total *row = &result->totals.rows.items[i];
        if (row->file != file->path) continue;
        tl_line_mark mark = {row->line, share_of(result, row->total),
                             tl_show_weight(&result->profile, row->total.weight), row->approximate, false};
        any_hot |= mark.is_hot = i < result->rows && (layout.shows_cold_lines || tl_heat_level(mark.share));
        if (!TL_PUSH(printer->arena, &marks, mark)) return;
    }
    if (!any_hot) return;
    TL_SORT(&marks, compare_marks);
    static const char *const remarks[] = {[TL_SOURCE_MISSING] = " (not found; give its folder with --source)",
                                          [TL_SOURCE_VERIFIED] = "",
                                          [TL_SOURCE_EDITED] = " (EDITED since the build)",
                                          [TL_SOURCE_UNCHECKED] = " (no checksum to check it against)",
                                          [TL_SOURCE_TOO_LARGE] = " (too large to read)"};
    const tl_source *source = file->source;
    tl_write_heading(printer, "%s%s", file->path, remarks[source->status]);
    if (source->url && source->status != TL_SOURCE_VERIFIED)
        tl_write_note(printer, "Source Link: %s", source->url);
    if (!source->lines.count) return;
    bool markdown = printer->format == TL_FORMAT_MARKDOWN;
    if (markdown) tl_write_string(printer->out, "\n```text\n");
    tl_write_annotated_source(printer->out, source, marks.items, marks.count, layout.context,
                              markdown ? (tl_terminal){0} : printer->terminal);
    if (markdown) tl_write_string(printer->out, "```\n");
}

static void write_text(const tl_printer *printer, const tl_lines_result *result, const tl_table *table,
                       tl_lines_layout layout) {
    const tl_line_totals *totals = &result->totals;
    tl_write_profile_heading(printer, &result->profile, totals->whole);
    tl_write_table(printer, table);
    if (printer->format == TL_FORMAT_CSV) return;
    if (result->rows < totals->rows.count)
        tl_write_note(printer, "%zu more; -n 0 shows all.", totals->rows.count - result->rows);
    TL_EACH(const tl_source_file, file, &result->files) write_source(printer, result, file, layout);

    bool any_approximate = false;
    for (size_t i = 0; i < result->rows; i++) any_approximate |= totals->rows.items[i].approximate;
    if (any_approximate)
        tl_write_note(printer,
                      "~ marks an estimate: some of that line's time may belong to the lines near it.");
    tl_note_unknown_inlining(printer, &result->profile);
    if (totals->placed_weight && totals->placed_weight < totals->whole.weight)
        tl_write_note(printer, "%s is under no line of your own code; `tracelift top` shows where it goes.",
                      tl_show_weight(&result->profile, totals->whole.weight - totals->placed_weight).text);
    if (totals->placed_weight && result->modules_without_symbols)
        tl_write_note(printer, "No symbols for %s: their share goes to the lines that call them.",
                      result->modules_without_symbols);
}

void tl_write_lines(const tl_printer *printer, const tl_lines_result *result, tl_lines_layout layout) {
    tl_table table = make_table(printer, result);
    if (!tl_ok(printer->arena->diag)) return;
    if (printer->format == TL_FORMAT_JSON)
        write_json(printer, result, &table);
    else if (printer->format == TL_FORMAT_QUICKFIX)
        write_quickfix(printer, result);
    else
        write_text(printer, result, &table, layout);
}
