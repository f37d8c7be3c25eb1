#include "writers/results/findings.h"

#include "base/text.h"
#include "writers/findings/wording.h"
#include "writers/text/shell.h"

enum {
    INDENT = 2
};

static const char *next_command(tl_arena *arena, const tl_findings_view *view, const tl_finding *finding) {
    tl_text words = {0};
    TL_EACH(const char *const, path, &view->paths) {
        if (words.count) tl_text_add_string(arena, &words, " ");
        tl_text_add_string(arena, &words, tl_shell_word(arena, *path));
    }
    return tl_show_next_command(arena, finding, tl_text_string(&words));
}

static tl_table finding_table(tl_arena *arena, const tl_findings_view *view) {
    static const tl_column columns[] = {
        {"code", "Code", .kind = TL_CELL_NAME},       {"severity", "Severity", .kind = TL_CELL_TEXT},
        {"message", "Finding", .kind = TL_CELL_TEXT}, {"function", NULL, .kind = TL_CELL_NAME},
        {"file", NULL, .kind = TL_CELL_TEXT},         {"line", NULL, .kind = TL_CELL_ID},
        {"advice", "Advice", .kind = TL_CELL_TEXT},   {"next", "Evidence", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    TL_EACH(const tl_finding, finding, &view->explanation->findings) {
        tl_add_text(&table, tl_finding_code_name(finding->code));
        tl_add_text(&table, tl_severity_name(finding));
        tl_add_text(&table, tl_show_finding(arena, view->explanation, finding));
        tl_add_text(&table, finding->place.function);
        tl_add_location(&table, finding->place.file, finding->place.line);
        tl_add_text(&table, tl_finding_advice(finding));
        tl_add_text(&table, next_command(arena, view, finding));
    }
    return table;
}

static tl_table gap_table(tl_arena *arena, const tl_explanation *explanation) {
    static const tl_column columns[] = {
        {"lacks", NULL, .kind = TL_CELL_TEXT},
        {"what", "Not checked", .kind = TL_CELL_TEXT},
        {"how", "To record it", .kind = TL_CELL_NAME},
    };
    tl_table table = TL_TABLE(arena, columns);
    for (int gap = 0; gap < TL_GAP_COUNT; gap++) {
        if (!explanation->lacks[gap]) continue;
        const tl_gap_wording *wording = tl_describe_gap((tl_gap)gap);
        tl_add_text(&table, wording->name);
        tl_add_text(&table, wording->what);
        tl_add_text(&table, wording->how);
    }
    return table;
}

void tl_json_findings(tl_arena *arena, tl_json *json, const tl_findings_view *view) {
    tl_table findings = finding_table(arena, view);
    if (tl_ok(arena->diag)) tl_json_table(json, "findings", &findings);
}

static void write_json(const tl_printer *printer, const tl_findings_view *view, const tl_table *gaps) {
    tl_json json = tl_begin_result(printer);
    tl_json_milliseconds(&json, "duration_ms", view->explanation->duration);
    tl_json_unsigned(&json, "problems", tl_problem_count(view->explanation));
    tl_json_string(&json, "trigger", view->explanation->trigger);
    tl_json_findings(printer->arena, &json, view);
    tl_json_table(&json, "not_checked", gaps);
    tl_end_result(printer, &json);
}

static void write_paragraph(const tl_printer *printer, const char *text) {
    tl_print(printer->out, "%*s", INDENT, "");
    tl_write_wrapped(printer->out, text, INDENT, printer->terminal);
}

// The command stays on one line, so that it can be pasted.
static void write_finding(const tl_printer *printer, const tl_findings_view *view,
                          const tl_finding *finding) {
    tl_output *out = printer->out;
    tl_write_char(out, '\n');
    tl_write_style(out, finding->is_problem ? TL_RED : TL_DIM, printer->terminal);
    tl_print(out, "%s: %s", tl_severity_name(finding), tl_finding_code_name(finding->code));
    tl_write_style(out, TL_RESET, printer->terminal);
    tl_write_char(out, '\n');
    write_paragraph(printer, tl_show_finding(printer->arena, view->explanation, finding));
    if (tl_finding_advice(finding)) write_paragraph(printer, tl_finding_advice(finding));
    tl_print(out, "%*sSee: ", INDENT, "");
    tl_write_plain(out, next_command(printer->arena, view, finding));
    tl_write_char(out, '\n');
}

void tl_write_problems(const tl_printer *printer, const tl_findings_view *view) {
    TL_EACH(const tl_finding, finding, &view->explanation->findings) {
        if (finding->is_problem && !finding->leak) write_finding(printer, view, finding);
    }
}

static void write_quickfix(const tl_printer *printer, const tl_explanation *explanation) {
    TL_EACH(const tl_finding, finding, &explanation->findings) {
        if (!finding->place.file) continue;
        tl_write_plain(printer->out, finding->place.file);
        tl_print(printer->out, ":%u: %s: ", finding->place.line, finding->is_problem ? "warning" : "note");
        tl_write_plain(printer->out, tl_show_finding(printer->arena, explanation, finding));
        tl_print(printer->out, " [%s]\n", tl_finding_code_name(finding->code));
    }
}

static void write_heading(const tl_printer *printer, const tl_explanation *explanation) {
    size_t problems = tl_problem_count(explanation), snapshots = explanation->snapshots;
    const char *heaps = tl_format(printer->arena, "%zu heap snapshot%s", snapshots, tl_plural(snapshots));
    if (!heaps) return;
    tl_write_heading(printer, "%s problem%s found%s%s%s%s%s%s.",
                     problems ? tl_show_count((int64_t)problems).text : "No", tl_plural(problems),
                     explanation->duration || snapshots ? " in " : "",
                     explanation->duration ? tl_show_duration(explanation->duration).text : "",
                     explanation->duration && snapshots ? " and " : "", snapshots ? heaps : "",
                     explanation->trigger ? ", saved by the trigger " : "",
                     explanation->trigger ? explanation->trigger : "");
}

void tl_write_explanation(const tl_printer *printer, const tl_findings_view *view) {
    tl_table gaps = gap_table(printer->arena, view->explanation);
    if (!tl_ok(printer->arena->diag)) return;
    if (printer->format == TL_FORMAT_JSON) {
        write_json(printer, view, &gaps);
        return;
    }
    if (printer->format == TL_FORMAT_OWN) {
        write_quickfix(printer, view->explanation);
        return;
    }
    write_heading(printer, view->explanation);
    if (printer->format == TL_FORMAT_TEXT) {
        TL_EACH(const tl_finding, finding, &view->explanation->findings)
            write_finding(printer, view, finding);
    } else {
        tl_table findings = finding_table(printer->arena, view);
        if (tl_ok(printer->arena->diag)) tl_write_table(printer, &findings);
    }
    if (printer->format != TL_FORMAT_CSV) tl_write_table(printer, &gaps);
}
