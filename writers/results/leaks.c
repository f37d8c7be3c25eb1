#include "writers/results/leaks.h"

#include "writers/heap/process_text.h"
#include "writers/heap/wording.h"
#include "writers/results/leak_entries.h"
#include "writers/results/snapshots.h"
#include "writers/results/suspects.h"
#include "writers/text/source.h"

static tl_table accumulation_table(const tl_printer *printer, const tl_leaks_view *view) {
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
    tl_arena *arena = printer->arena;
    tl_table table = TL_TABLE(arena, columns);
    for (size_t i = 0; i < TL_MIN(view->rows, view->report->accumulations.count); i++) {
        const tl_accumulation *point = &view->report->accumulations.items[i];
        tl_add_text(&table, point->type.name);
        tl_add_integer(&table, point->count);
        tl_add_integer(&table, point->retained_bytes);
        tl_add_integer(&table, point->retained_objects);
        tl_add_text(&table, point->path.root);
        tl_add_cell(&table, (tl_cell){.list = tl_path_type_names(arena, &point->path)});
        tl_add_text(&table, tl_show_folded_path(arena, &point->path, 0));
        tl_add_location(&table, point->type.file, point->type.line);
    }
    return table;
}

static void print_json(const tl_printer *printer, const tl_leaks_view *view) {
    const tl_leak_report *report = view->report;
    tl_table snapshots = tl_process_snapshot_table(printer->arena, view->history, &report->process);
    tl_table accumulations = accumulation_table(printer, view);
    if (!tl_ok(printer->arena->diag)) return;
    tl_json json = tl_begin_result(printer);
    tl_json_string(&json, "summary", tl_show_verdict(printer->arena, report));
    tl_json_table(&json, "snapshots", &snapshots);
    tl_json_leaks(&json, view);
    tl_json_cell(
        &json, "unmanaged_bytes_per_snapshot", TL_CELL_BYTES,
        &(tl_cell){.missing = !report->process.has_growth, .integer = report->process.unmanaged_per_step});
    tl_json_process(&json, &report->process);
    tl_json_suspects(&json, printer->arena, view);
    tl_json_table(&json, "accumulation_points", &accumulations);
    tl_json_bool(&json, "truncated",
                 view->rows <
                     TL_MAX(report->leaks.count, report->suspects.count + report->accumulations.count));
    tl_end_result(printer, &json);
}

static void print_if_any(const tl_printer *printer, const char *note) {
    if (note) tl_write_note(printer, "%s", note);
}

static void print_process(const tl_printer *printer, const tl_leak_report *report) {
    print_if_any(printer, tl_show_process(printer->arena, &report->process));
    print_if_any(printer, tl_show_unmanaged_growth(printer->arena, &report->process));
    const tl_snapshot *last = report->last ? &report->last->snapshot : NULL;
    if (last) print_if_any(printer, tl_show_free_space(printer->arena, last->bytes, last->space.free_bytes));
}

static void print_other_suspects(const tl_printer *printer, const tl_leak_report *report) {
    size_t count = 0;
    int64_t bytes = 0;
    TL_EACH(const tl_suspect, suspect, &report->suspects) {
        if (suspect->leak != TL_NONE) continue;
        count++;
        bytes += suspect->bytes_per_snapshot;
    }
    if (count)
        tl_write_note(printer, "%zu %stype%s grew, by %s per snapshot. --by type lists every type that grew.",
                      count, report->leaks.count ? "other " : "", tl_plural(count),
                      tl_show_bytes(bytes).text);
}

// Returns how many there are, shown or not.
static size_t print_findings(const tl_printer *printer, const tl_leaks_view *view) {
    const tl_leak_report *report = view->report;
    if (report->whole_snapshots == 1) {
        tl_table accumulations = accumulation_table(printer, view);
        tl_write_table(printer, &accumulations);
        return report->accumulations.count;
    }
    if (!view->by_type) tl_write_leak_entries(printer, view);
    if (view->by_type || report->has_unexplained_growth || (view->has_tripped_gate && !report->leaks.count)) {
        tl_write_suspects(printer, view);
        return report->suspects.count;
    }
    print_other_suspects(printer, report);
    return report->leaks.count;
}

static void print_report(const tl_printer *printer, const tl_leaks_view *view) {
    const tl_leak_report *report = view->report;
    tl_table snapshots = tl_process_snapshot_table(printer->arena, view->history, &report->process);
    if (!tl_ok(printer->arena->diag)) return;
    tl_write_heading(printer, "%s", tl_show_verdict(printer->arena, report));
    tl_write_table(printer, &snapshots);
    size_t found = print_findings(printer, view);
    if (view->rows < found) tl_write_note(printer, "%zu more; -n 0 shows all.", found - view->rows);
    print_process(printer, report);
    if (report->whole_snapshots < 2)
        tl_write_note(printer,
                      "Let the program work, take another with `tracelift snapshot`, and give both.");
    else if (report->groups.count && report->whole_snapshots < 4)
        tl_write_note(printer, "High confidence needs three growths in a row, so four snapshots.");
}

static void print_quickfix(const tl_printer *printer, const tl_leaks_view *view) {
    for (size_t i = 0; i < TL_MIN(view->rows, view->report->suspects.count); i++) {
        const tl_suspect *suspect = &view->report->suspects.items[i];
        if (!suspect->streak || !suspect->type.file) continue;
        const tl_source *source = view->find_source(view->sources, suspect->type.file);
        const char *message =
            tl_format(printer->arena, "%s %s, held by %s", tl_show_suspect_badge(printer->arena, suspect),
                      suspect->type.name, suspect->path.root);
        if (source && message)
            tl_write_quickfix(printer->out, source, suspect->type.file, suspect->type.line, message);
    }
    if (view->report->suspects.count && !tl_output_size(printer->out))
        TL_WARN(printer->arena->diag, no_suspect_lines);
}

static void print_csv(const tl_printer *printer, const tl_leaks_view *view) {
    tl_table accumulations = accumulation_table(printer, view);
    if (view->report->whole_snapshots == 1)
        tl_write_table(printer, &accumulations);
    else
        tl_write_suspects(printer, view);
}

void tl_write_leaks(const tl_printer *printer, const tl_leaks_view *view) {
    if (printer->format == TL_FORMAT_JSON)
        print_json(printer, view);
    else if (printer->format == TL_FORMAT_CSV)
        print_csv(printer, view);
    else if (printer->format == TL_FORMAT_OWN)
        print_quickfix(printer, view);
    else
        print_report(printer, view);
}
