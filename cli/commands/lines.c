#include "analyzer/profile/lines.h"
#include "analyzer/pattern.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "cli/output/profile.h"
#include "library/symbols.h"
#include "writers/text/source.h"

enum {
    DEFAULT_ROWS = 20,
    DEFAULT_CONTEXT = 2,
    SORT_BY_TOTAL = 1,
    FORMAT_QUICKFIX = TL_FORMAT_OWN
};

static const tl_option options[] = {
    {"sort", 0, "self|total", "Rank by a line's own time (the default), or with all that it calls"},
    {"file", 0, "PATTERN", "Keep only lines in files whose path matches"},
    {"context", 'C', "N", "Show this many lines of source around each hot line (2)"},
    {"format", 0, TL_TABLE_FORMATS "|quickfix", "How to print the result; quickfix is for an editor"},
    {0},
};

typedef struct {
    const char *path;
    const tl_source *source;
} source_file;

typedef struct {
    tl_symbol_store *symbols;
    tl_profile profile;
    tl_line_totals totals;
    size_t rows;
    TL_ARRAY(source_file) files; // Of the rows shown, in their order.
} lines_result;

static double share_of(const lines_result *result, tl_amount amount) {
    return tl_share(&result->profile, amount, result->totals.whole);
}

static bool keep_matching_files(tl_cli *cli, tl_pattern *pattern, tl_line_totals *totals) {
    size_t kept = 0;
    TL_EACH(const tl_line_total, row, &totals->rows) {
        if (tl_pattern_matches(pattern, row->file)) totals->rows.items[kept++] = *row;
    }
    if (!kept && totals->rows.count)
        tl_warn(cli->diag, "NO_MATCH", "--file \"%s\" matches no file with samples, such as %s.",
                tl_arg(cli, "file"), totals->rows.items[0].file);
    totals->rows.count = kept;
    return tl_ok(cli->diag);
}

// An editor has room for every line with some heat.
static void keep_warm_lines(lines_result *result) {
    size_t kept = 0;
    TL_EACH(const tl_line_total, row, &result->totals.rows) {
        if (tl_heat_level(share_of(result, row->total))) result->totals.rows.items[kept++] = *row;
    }
    result->totals.rows.count = kept;
}

static bool find_sources(tl_cli *cli, lines_result *result) {
    tl_map seen = {0};
    for (size_t i = 0; i < result->rows; i++) {
        source_file file = {.path = result->totals.rows.items[i].file};
        if (tl_map_get(&seen, (uintptr_t)file.path) != TL_NONE) continue;
        if (!(file.source = tl_find_source(result->symbols, file.path)) ||
            !tl_map_put(cli->arena, &seen, (uintptr_t)file.path, 0) ||
            !TL_PUSH(cli->arena, &result->files, file))
            return false;
    }
    return true;
}

// As little of the path as tells it from the other files shown.
static const char *short_path(const lines_result *result, const char *path) {
    const char *ending = tl_base_name(path);
    TL_EACH(const source_file, other, &result->files) {
        while (other->path != path && ending != path && tl_ends_with(other->path, ending - 1))
            for (ending--; ending != path && !strchr("/\\", ending[-1]);) ending--;
    }
    return ending;
}

static tl_table make_table(tl_cli *cli, const lines_result *result) {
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
    };
    tl_table table = tl_table_copying(cli->arena, columns, TL_COUNT_OF(columns));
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
        tl_add_text(&table, tl_format(cli->arena, "%s:%u%s", short_path(result, row->file), row->line,
                                      row->approximate ? " ~" : ""));
        tl_add_text(&table, function->name);
    }
    return table;
}

static void print_json(tl_cli *cli, const lines_result *result, const tl_table *table) {
    tl_json json = tl_begin_json(cli);
    tl_json_profile_basis(&json, &result->profile, result->totals.whole);
    tl_json_cell(&json, "without_line", tl_metric_describe(result->profile.metric)->kind,
                 &(tl_cell){.integer = result->totals.whole.weight - result->totals.placed_weight});
    tl_json_table(&json, "lines", table);
    tl_json_integer(&json, "rows_left_out", (int64_t)(result->totals.rows.count - result->rows));
    tl_json_begin_array(&json, "sources");
    TL_EACH(const source_file, file, &result->files) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "file", file->path);
        tl_json_string(&json, "status", tl_source_status_name(file->source->status));
        tl_json_string(&json, "url", file->source->url);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_end_json(cli, &json);
}

static void print_quickfix(tl_cli *cli, const lines_result *result) {
    const tl_profile *profile = &result->profile;
    for (size_t i = 0; i < result->rows; i++) {
        const tl_line_total *row = &result->totals.rows.items[i];
        double share = share_of(result, row->total);
        const tl_source *source = tl_find_source(result->symbols, row->file);
        const char *message = tl_format(
            cli->arena, "%s %s, heat %d (%s, self %s) in %s%s", tl_show_percent(share).text,
            tl_metric_describe(profile->metric)->name, tl_heat_level(share),
            tl_show_weight(profile, row->total.weight).text, tl_show_weight(profile, row->self.weight).text,
            profile->functions.items[row->function].name, row->approximate ? " (approximate line)" : "");
        if (source && message) tl_write_quickfix(cli->out, source, row->file, row->line, message);
    }
}

static int compare_marks(const void *a, const void *b) {
    return TL_COMPARE(((const tl_line_mark *)a)->line, ((const tl_line_mark *)b)->line);
}

// Prints nothing for a file in which no row that is shown has any heat, unless the user asked for it.
static void print_source(tl_cli *cli, const lines_result *result, const source_file *file, uint32_t context) {
    TL_ARRAY(tl_line_mark) marks = {0};
    bool any_hot = false, cold_too = tl_arg(cli, "file") != NULL;
    for (size_t i = 0; i < result->totals.rows.count; i++) {
        const tl_line_total *row = &result->totals.rows.items[i];
        if (row->file != file->path) continue;
        tl_line_mark mark = {row->line, share_of(result, row->total),
                             tl_show_weight(&result->profile, row->total.weight), row->approximate, false};
        any_hot |= mark.is_hot = i < result->rows && (cold_too || tl_heat_level(mark.share));
        if (!TL_PUSH(cli->arena, &marks, mark)) return;
    }
    if (!any_hot) return;
    TL_SORT(&marks, compare_marks);
    static const char *const remarks[] = {[TL_SOURCE_MISSING] = " (not found; give its folder with --source)",
                                          [TL_SOURCE_VERIFIED] = "",
                                          [TL_SOURCE_EDITED] = " (EDITED since the build)",
                                          [TL_SOURCE_UNCHECKED] = " (no checksum to check it against)",
                                          [TL_SOURCE_TOO_LARGE] = " (too large to read)"};
    const tl_source *source = file->source;
    tl_print_heading(cli, "%s%s", file->path, remarks[source->status]);
    if (source->url && source->status != TL_SOURCE_VERIFIED)
        tl_print_note(cli, "Source Link: %s", source->url);
    if (!source->lines.count) return;
    bool markdown = tl_chosen_format(cli) == TL_FORMAT_MARKDOWN;
    if (markdown) tl_write_string(cli->out, "\n```text\n");
    tl_write_annotated_source(cli->out, source, marks.items, marks.count, context,
                              markdown ? (tl_terminal){0} : cli->terminal);
    if (markdown) tl_write_string(cli->out, "```\n");
}

static void print_text(tl_cli *cli, const lines_result *result, const tl_table *table, uint32_t context) {
    const tl_line_totals *totals = &result->totals;
    tl_print_profile_heading(cli, &result->profile, totals->whole);
    tl_print_table(cli, table);
    if (tl_chosen_format(cli) == TL_FORMAT_CSV) return;
    if (result->rows < totals->rows.count)
        tl_print_note(cli, "%zu more; -n 0 shows all.", totals->rows.count - result->rows);
    TL_EACH(const source_file, file, &result->files) print_source(cli, result, file, context);

    bool any_approximate = false;
    for (size_t i = 0; i < result->rows; i++) any_approximate |= totals->rows.items[i].approximate;
    if (any_approximate)
        tl_print_note(cli, "~ marks a line that may hold time of the lines after it: the code was "
                           "precompiled, or the runtime did not say where its statements begin.");
    if (totals->placed_weight && totals->placed_weight < totals->whole.weight)
        tl_print_note(cli, "%s is under no line of your own code; `tracelift top` shows where it goes.",
                      tl_show_weight(&result->profile, totals->whole.weight - totals->placed_weight).text);
    const char *missing =
        totals->placed_weight ? tl_modules_without_symbols(cli->arena, result->symbols) : NULL;
    if (missing)
        tl_print_note(cli, "No symbols for %s: their share goes to the lines that call them.", missing);
}

static void explain_no_lines(tl_cli *cli, const lines_result *result) {
    const char *missing = tl_modules_without_symbols(cli->arena, result->symbols);
    if (missing)
        tl_warn(
            cli->diag, "NO_SYMBOLS",
            "there are no lines, because no matching PDB was found for %s. Give the build's output folder "
            "with --symbols; `tracelift info` lists each module.",
            missing);
    else
        tl_warn(cli->diag, "NO_LINES",
                "no sample is under a line of your own code. `tracelift top` shows where they are.");
}

static bool load_lines(tl_cli *cli, tl_pattern *files, lines_result *result) {
    if (!tl_ok(cli->diag) || !tl_load_profile(cli, &result->profile) ||
        !tl_total_lines(cli->arena, &result->profile, &result->totals))
        return false;
    result->symbols = tl_catalogue_symbols(cli->inputs);
    if (!tl_profile_is_empty(&result->profile) && !result->totals.rows.count) explain_no_lines(cli, result);
    return !files || keep_matching_files(cli, files, &result->totals);
}

static bool run(tl_cli *cli) {
    int format = (int)tl_chosen_format(cli);
    lines_result result = {.rows = tl_row_limit(cli, format == FORMAT_QUICKFIX ? 0 : DEFAULT_ROWS)};
    bool by_total = tl_arg_choice(cli, "sort", 0) == SORT_BY_TOTAL;
    uint32_t context = (uint32_t)tl_arg_count(cli, "context", DEFAULT_CONTEXT, INT32_MAX);
    tl_pattern *files =
        tl_arg(cli, "file") ? tl_pattern_new(cli->arena, "file", tl_joined_patterns(cli, "file")) : NULL;
    bool loaded = load_lines(cli, files, &result);
    tl_pattern_free(files);
    if (!loaded) return false;
    if (!by_total) tl_sort_lines_by_self(&result.totals);
    if (format == FORMAT_QUICKFIX && !tl_arg(cli, "rows")) keep_warm_lines(&result);
    result.rows = TL_MIN(result.rows, result.totals.rows.count);
    if (!find_sources(cli, &result)) return false;

    tl_table table = make_table(cli, &result);
    if (!tl_ok(cli->diag)) return false;
    if (format == TL_FORMAT_JSON)
        print_json(cli, &result, &table);
    else if (format == FORMAT_QUICKFIX)
        print_quickfix(cli, &result);
    else
        print_text(cli, &result, &table, context);
    return tl_ok(cli->diag);
}

const tl_command tl_command_lines = {
    .name = "lines",
    .topic = TL_TOPIC_TIME,
    .rank = 3,
    .summary = "The source lines where the time goes",
    .usage = "[OPTIONS] FILE...",
    .details = "Only your own code has lines. Self is a line's time with the library code that it calls;\n"
               "total and share include everything that it calls.",
    .examples = "tracelift lines app.trace/\n"
                "tracelift lines app.nettrace --symbols bin/Release --source . --file Pricing\n"
                "tracelift lines app.trace/ --metric alloc --format quickfix > hot.txt",
    .options = {options, tl_row_options, tl_profile_options, tl_common_options},
    .run = run,
};
