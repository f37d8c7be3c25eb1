#include "analyzer/leaks/leaks.h"
#include "base/text.h"
#include "cli/inputs.h"
#include "cli/output/heap.h"
#include "library/leaks.h"
#include "writers/text/source.h"

enum {
    DEFAULT_ROWS = 20,
    FORMAT_QUICKFIX = TL_FORMAT_OWN
};

static const tl_option options[] = {
    {"fail-on", 0, "low|medium|high", "Exit with 1 if a suspect has at least this confidence"},
    {"min-growth", 0, "SIZE", "A type that gains less between two snapshots is flat (default 1K)"},
    {"format", 0, TL_TABLE_FORMATS "|quickfix", "How to print the result; quickfix is for an editor"},
    {0},
};

typedef struct {
    tl_cli *cli;
    tl_heap_timeline timeline;
    tl_leak_report report;
    size_t rows; // Of the suspects, or else of the accumulation points.
} leaks_result;

static const char *verdict_of(const leaks_result *result) {
    const tl_leak_report *report = &result->report;
    if (report->groups.count) return report->groups.items[0].sentence;
    if (report->whole_snapshots >= 2) return "No leak: no type grew between the last two snapshots";
    return report->whole_snapshots ? "Growth needs two whole snapshots, and there is one"
                                   : "Growth needs two whole snapshots, and there is none";
}

static const char *show_further_growth(tl_arena *arena, const tl_further_growth *further) {
    const char *chain = tl_show_chain(arena, further->root, further->path);
    return chain ? tl_format(arena, "and partly (+%s per snapshot) under %s",
                             tl_show_bytes(further->bytes_per_snapshot).text, chain)
                 : NULL;
}

static const char *show_paths(tl_arena *arena, const tl_suspect *suspect) {
    const char *text = tl_show_chain(arena, suspect->root, suspect->path);
    TL_EACH(const tl_further_growth, further, &suspect->also_grew) {
        const char *more = show_further_growth(arena, further);
        text = text && more ? tl_format(arena, "%s; %s", text, more) : NULL;
    }
    return text;
}

// `group` is TL_NONE for all suspects.
static tl_table suspect_table(const leaks_result *result, uint32_t group) {
    static const tl_column columns[] = {
        {"type", NULL, .kind = TL_CELL_NAME},
        {"module", NULL, .kind = TL_CELL_NAME},
        {"confidence", NULL, .kind = TL_CELL_TEXT},
        {"badge", "Badge", .kind = TL_CELL_TEXT},
        {"streak", NULL, .kind = TL_CELL_COUNT},
        {"count", NULL, .kind = TL_CELL_COUNT},
        {"bytes", NULL, .kind = TL_CELL_BYTES},
        {"count_delta", NULL, .kind = TL_CELL_COUNT},
        {"bytes_delta", NULL, .kind = TL_CELL_BYTES},
        {"bytes_per_snapshot", "Per snapshot", .kind = TL_CELL_BYTES, .show_sign = true},
        {NULL, "Type", .kind = TL_CELL_NAME},
        {"owner", "Owner", .kind = TL_CELL_NAME},
        {"group", NULL, .kind = TL_CELL_ID},
        {"root", NULL, .kind = TL_CELL_NAME},
        {"path", NULL, .kind = TL_CELL_LIST},
        {NULL, "Source", .kind = TL_CELL_NAME},
        {NULL, "Path", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_arena *arena = result->cli->arena;
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < TL_MIN(result->rows, result->report.suspects.count); i++) {
        const tl_suspect *suspect = &result->report.suspects.items[i];
        if (group != TL_NONE && suspect->group != group) continue;
        tl_add_text(&table, suspect->type.name);
        tl_add_text(&table, suspect->type.module);
        tl_add_text(&table, tl_confidence_name(suspect->confidence));
        tl_add_text(&table, suspect->badge);
        tl_add_integer(&table, suspect->streak);
        tl_add_integer(&table, suspect->type.count);
        tl_add_integer(&table, suspect->type.bytes);
        tl_add_integer(&table, suspect->count_delta);
        tl_add_integer(&table, suspect->bytes_delta);
        tl_add_integer(&table, suspect->bytes_per_snapshot);
        tl_add_text(&table, suspect->type.name);
        tl_add_text(&table, suspect->owner ? suspect->owner->name : NULL);
        tl_add_integer(&table, suspect->group);
        tl_add_text(&table, suspect->root);
        tl_add_cell(&table, (tl_cell){.list = suspect->path});
        tl_add_text(&table, tl_show_anchor(arena, &suspect->type));
        tl_add_text(&table, show_paths(arena, suspect));
        tl_add_location(&table, suspect->type.file, suspect->type.line);
    }
    return table;
}

static tl_table accumulation_table(const leaks_result *result) {
    static const tl_column columns[] = {
        {"type", NULL, .kind = TL_CELL_NAME},
        {"count", NULL, .kind = TL_CELL_COUNT},
        {"retained_bytes", "Retained", .kind = TL_CELL_BYTES},
        {"retained_objects", "Objects", .kind = TL_CELL_COUNT},
        {"root", NULL, .kind = TL_CELL_NAME},
        {"path", NULL, .kind = TL_CELL_LIST},
        {NULL, "Largest accumulation points", .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_NAME},
        {"line", NULL, .kind = TL_CELL_ID},
    };
    tl_table table = TL_TABLE(result->cli->arena, columns);
    for (size_t i = 0; i < TL_MIN(result->rows, result->report.accumulations.count); i++) {
        const tl_accumulation *point = &result->report.accumulations.items[i];
        tl_add_text(&table, point->type.name);
        tl_add_integer(&table, point->count);
        tl_add_integer(&table, point->retained_bytes);
        tl_add_integer(&table, point->retained_objects);
        tl_add_text(&table, point->root);
        tl_add_cell(&table, (tl_cell){.list = point->path});
        tl_add_text(&table, tl_show_chain(table.arena, point->root, point->path));
        tl_add_location(&table, point->type.file, point->type.line);
    }
    return table;
}

static void json_series(tl_json *json, const char *key, const int64_t *values, size_t count) {
    tl_json_begin_array(json, key);
    for (size_t i = 0; i < count; i++) tl_json_integer(json, NULL, values[i]);
    tl_json_end_array(json);
}

static void json_allocation_sites(tl_json *json, const tl_suspect *suspect) {
    tl_json_begin_array(json, "allocated_at");
    TL_EACH(const tl_allocation_site, site, &suspect->allocated_at) {
        tl_json_begin_object(json, NULL);
        tl_json_integer(json, "bytes", site->bytes);
        tl_json_number(json, "share", site->share);
        tl_json_begin_array(json, "stack");
        TL_EACH(const tl_allocating_frame, frame, &site->frames) {
            tl_json_begin_object(json, NULL);
            tl_json_string(json, "function", frame->function);
            tl_json_string(json, "file", frame->file);
            tl_json_cell(json, "line", TL_CELL_ID,
                         &(tl_cell){.missing = !frame->file, .integer = frame->line});
            tl_json_end_object(json);
        }
        tl_json_end_array(json);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void json_further_growth(tl_json *json, const tl_suspect *suspect) {
    tl_json_begin_array(json, "also_grew");
    TL_EACH(const tl_further_growth, further, &suspect->also_grew) {
        tl_json_begin_object(json, NULL);
        tl_json_string(json, "root", further->root);
        tl_json_cell(json, "path", TL_CELL_LIST, &(tl_cell){.list = further->path});
        tl_json_integer(json, "bytes_per_snapshot", further->bytes_per_snapshot);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void print_json(const leaks_result *result) {
    tl_cli *cli = result->cli;
    const tl_leak_report *report = &result->report;
    tl_table timeline = tl_timeline_table(cli->arena, &result->timeline),
             suspects = suspect_table(result, TL_NONE), accumulations = accumulation_table(result);
    if (!tl_ok(cli->diag)) return;
    tl_json json = tl_begin_json(cli);
    tl_json_string(&json, "summary", verdict_of(result));
    tl_json_table(&json, "snapshots", &timeline);
    tl_json_begin_array(&json, "groups");
    TL_EACH(const tl_suspect_group, group, &report->groups) {
        tl_json_begin_object(&json, NULL);
        tl_json_string(&json, "root", group->root);
        tl_json_string(&json, "holder", group->holder);
        tl_json_string(&json, "confidence", tl_confidence_name(group->confidence));
        tl_json_integer(&json, "bytes_per_snapshot", group->bytes_per_snapshot);
        tl_json_integer(&json, "suspects", group->suspect_count);
        tl_json_string(&json, "summary", group->sentence);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_json_begin_array(&json, "suspects");
    for (size_t i = 0; i < tl_row_count(&suspects); i++) {
        tl_json_begin_object(&json, NULL);
        tl_json_row(&json, &suspects, i);
        json_series(&json, "counts", report->suspects.items[i].counts, result->timeline.count);
        json_series(&json, "sizes", report->suspects.items[i].sizes, result->timeline.count);
        json_further_growth(&json, &report->suspects.items[i]);
        json_allocation_sites(&json, &report->suspects.items[i]);
        tl_json_end_object(&json);
    }
    tl_json_end_array(&json);
    tl_json_table(&json, "accumulation_points", &accumulations);
    tl_json_bool(&json, "truncated", result->rows < report->suspects.count + report->accumulations.count);
    tl_end_json(cli, &json);
}

// "System.Byte[] in Shop.Session"
static const char *subject_of(tl_arena *arena, const tl_suspect *suspect) {
    const char *owner = suspect->owner ? tl_short_type_name(arena, suspect->owner->name) : NULL;
    return owner ? tl_format(arena, "%s in %s", suspect->type.name, owner) : suspect->type.name;
}

static const char *show_site(tl_arena *arena, const tl_allocation_site *site) {
    const char *text = tl_format(arena, "about %s (%s) allocated in", tl_show_bytes(site->bytes).text,
                                 tl_show_percent(site->share).text);
    TL_EACH(const tl_allocating_frame, frame, &site->frames) {
        if (text)
            text =
                tl_format(arena, "%s%s %s", text, frame == site->frames.items ? "" : " ←", frame->function);
        if (text && frame->file)
            text = tl_format(arena, "%s (%s:%u)", text, tl_base_name(frame->file), frame->line);
    }
    return text;
}

static void print_suspect(tl_cli *cli, const tl_suspect *suspect) {
    static const char *const styles[] = {TL_BOLD, TL_YELLOW, TL_RED};
    static const char indent[] = "    ";
    const tl_heap_type *painted = suspect->owner && !suspect->type.file ? suspect->owner : &suspect->type;
    const char *subject = subject_of(cli->arena, suspect), *anchor = tl_show_anchor(cli->arena, painted),
               *chain = tl_show_chain(cli->arena, suspect->root, suspect->path);
    if (!tl_ok(cli->diag)) return;
    tl_write_char(cli->out, '\n');
    tl_write_style(cli->out, styles[suspect->confidence], cli->terminal);
    tl_write_string(cli->out, suspect->badge ? suspect->badge : "low: grows in steps");
    tl_write_style(cli->out, TL_RESET, cli->terminal);
    tl_write_string(cli->out, "  ");
    tl_write_plain(cli->out, subject);
    if (anchor) tl_write_string(cli->out, "  ");
    if (anchor) tl_write_plain(cli->out, anchor);
    tl_print(cli->out, "\n%s+%s per snapshot; now %s object%s, %s\n%s", indent,
             tl_show_bytes(suspect->bytes_per_snapshot).text, tl_show_count(suspect->type.count).text,
             tl_plural((uint64_t)suspect->type.count), tl_show_bytes(suspect->type.bytes).text, indent);
    tl_write_wrapped(cli->out, chain, strlen(indent), cli->terminal);
    TL_EACH(const tl_further_growth, further, &suspect->also_grew) {
        const char *more = show_further_growth(cli->arena, further);
        tl_write_string(cli->out, indent);
        tl_write_wrapped(cli->out, more ? more : "", strlen(indent), cli->terminal);
    }
    TL_EACH(const tl_allocation_site, site, &suspect->allocated_at) {
        const char *stack = show_site(cli->arena, site);
        tl_write_string(cli->out, indent);
        tl_write_wrapped(cli->out, stack ? stack : "", strlen(indent), cli->terminal);
    }
}

static void print_group(const leaks_result *result, uint32_t group) {
    tl_cli *cli = result->cli;
    const tl_leak_report *report = &result->report;
    tl_table table = suspect_table(result, group);
    if (!tl_row_count(&table)) return;
    if (group)
        tl_print_heading(cli, "%s", report->groups.items[group].sentence);
    else
        tl_print_heading(cli, "Suspects under %s", report->groups.items[group].root);
    if (tl_chosen_format(cli) == TL_FORMAT_MARKDOWN) {
        tl_print_table(cli, &table);
        return;
    }
    for (size_t i = 0; i < TL_MIN(result->rows, report->suspects.count); i++)
        if (report->suspects.items[i].group == group) print_suspect(cli, &report->suspects.items[i]);
}

static void print_report(const leaks_result *result) {
    tl_cli *cli = result->cli;
    const tl_leak_report *report = &result->report;
    tl_table timeline = tl_timeline_table(cli->arena, &result->timeline),
             accumulations = accumulation_table(result);
    if (!tl_ok(cli->diag)) return;
    tl_print_heading(cli, "%s", verdict_of(result));
    tl_print_table(cli, &timeline);
    tl_print_table(cli, &accumulations);
    for (uint32_t group = 0; group < report->groups.count; group++) print_group(result, group);
    size_t found = report->suspects.count + report->accumulations.count;
    if (result->rows < found) tl_print_note(cli, "%zu more; -n 0 shows all.", found - result->rows);
    if (report->whole_snapshots < 2)
        tl_print_note(cli, "Let the program work, take another with `tracelift snapshot`, and give both.");
    else if (report->groups.count && report->whole_snapshots < 4)
        tl_print_note(cli, "High confidence needs three growths in a row, so four snapshots.");
}

static void print_quickfix(const leaks_result *result) {
    tl_cli *cli = result->cli;
    for (size_t i = 0; i < TL_MIN(result->rows, result->report.suspects.count); i++) {
        const tl_suspect *suspect = &result->report.suspects.items[i];
        if (!suspect->badge || !suspect->type.file) continue;
        const tl_source *source = tl_find_source(tl_catalogue_symbols(cli->inputs), suspect->type.file);
        const char *message =
            tl_format(cli->arena, "%s %s, held by %s", suspect->badge, suspect->type.name, suspect->root);
        if (source && message)
            tl_write_quickfix(cli->out, source, suspect->type.file, suspect->type.line, message);
    }
    if (result->report.suspects.count && !tl_output_size(cli->out))
        tl_warn(cli->diag, "NO_LINES",
                "there are suspects, but none has a source line. Give the build's output folder with "
                "--symbols, or leave out --format to see them.");
}

static void print_csv(const leaks_result *result) {
    tl_table table =
        result->report.whole_snapshots == 1 ? accumulation_table(result) : suspect_table(result, TL_NONE);
    tl_print_table(result->cli, &table);
}

// As from two wildcards that overlap.
static void warn_of_repeats(tl_diag *diag, const tl_heap_timeline *timeline) {
    for (size_t i = 1; i < timeline->count; i++) {
        const char *name = timeline->items[i].snapshot.name;
        if (strcmp(name, timeline->items[i - 1].snapshot.name) != 0) continue;
        tl_warn(diag, "DUPLICATE_CAPTURE",
                "%s is given twice. That counts as a step without growth, which hides a leak.", name);
        return;
    }
}

static bool run(tl_cli *cli) {
    static void (*const printers[])(const leaks_result *) = {[TL_FORMAT_TEXT] = print_report,
                                                             [TL_FORMAT_JSON] = print_json,
                                                             [TL_FORMAT_CSV] = print_csv,
                                                             [TL_FORMAT_MARKDOWN] = print_report,
                                                             [FORMAT_QUICKFIX] = print_quickfix};
    tl_result_format format = tl_chosen_format(cli);
    int gate = tl_arg_choice(cli, "fail-on", -1);
    int64_t min_growth = tl_arg_size(cli, "min-growth", TL_DEFAULT_MIN_GROWTH);
    bool for_people = format == TL_FORMAT_TEXT || format == TL_FORMAT_MARKDOWN;
    leaks_result result = {.cli = cli, .rows = tl_row_limit(cli, for_people ? DEFAULT_ROWS : 0)};
    tl_leak_result found;
    if (!tl_open_inputs(cli, TL_NEED_ALL_GRAPHS, 0) ||
        !tl_query_leaks(cli->inputs, cli->arena, &(tl_leak_request){.min_growth = min_growth}, &found))
        return false;
    result.timeline = found.history;
    result.report = found.report;

    const tl_leak_report *report = &result.report;
    if (report->whole_snapshots < 2 && (!for_people || gate >= 0))
        tl_warn(cli->diag, "TOO_FEW_SNAPSHOTS", "growth needs two whole snapshots, so no leak can be found.");
    warn_of_repeats(cli->diag, &result.timeline);
    cli->gate_tripped =
        gate >= 0 && report->suspects.count && (int)report->suspects.items[0].confidence >= gate;
    printers[format](&result);
    return tl_ok(cli->diag);
}

const tl_command tl_command_leaks = {
    .name = "leaks",
    .topic = TL_TOPIC_MEMORY,
    .rank = 2,
    .summary = "Which types keep growing between heap snapshots, and under which root",
    .usage = "[OPTIONS] FILE...",
    .details =
        "Confidence is low after one growth, medium after two in a row or one of over 10 MB, and high after "
        "three in a row. A folder or recording gives all its snapshots.",
    .examples = "tracelift leaks app.trace/\n"
                "tracelift leaks before.gcdump after.gcdump\n"
                "tracelift leaks app.trace/ --fail-on high --format markdown",
    .options = {options, tl_row_options, tl_symbol_options, tl_common_options},
    .run = run,
};
