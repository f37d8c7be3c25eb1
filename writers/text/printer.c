#include "writers/text/printer.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    LONGEST_PARAGRAPH = 4096
};

tl_json tl_begin_result(const tl_printer *printer) {
    tl_json json = {.out = printer->out, .spread = 2};
    tl_json_begin_object(&json, NULL);
    return json;
}

void tl_end_result(const tl_printer *printer, tl_json *json) {
    tl_json_warnings(json, printer->arena->diag);
    tl_json_end_object(json);
}

static void set_apart(const tl_printer *printer) {
    if (tl_output_size(printer->out)) tl_write_char(printer->out, '\n');
}

static void print_paragraph(const tl_printer *printer, bool is_heading, const char *format,
                            va_list arguments) {
    tl_result_format chosen = printer->format;
    if (chosen != TL_FORMAT_TEXT && chosen != TL_FORMAT_MARKDOWN) return;
    char text[LONGEST_PARAGRAPH];
    vsnprintf(text, sizeof text, format, arguments);
    set_apart(printer);
    if (chosen == TL_FORMAT_MARKDOWN) {
        if (is_heading) tl_write_string(printer->out, "### ");
        tl_write_markdown_text(printer->out, text);
        tl_write_char(printer->out, '\n');
        return;
    }
    if (is_heading) tl_write_style(printer->out, TL_BOLD, printer->terminal);
    tl_write_wrapped(printer->out, text, 0, printer->terminal);
    if (is_heading) tl_write_style(printer->out, TL_RESET, printer->terminal);
}

void tl_write_heading(const tl_printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_paragraph(printer, true, format, arguments);
    va_end(arguments);
}

void tl_write_note(const tl_printer *printer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_paragraph(printer, false, format, arguments);
    va_end(arguments);
}

void tl_write_table(const tl_printer *printer, const tl_table *table) {
    tl_result_format format = printer->format;
    if (format != TL_FORMAT_CSV && !tl_row_count(table)) return;
    set_apart(printer);
    if (format == TL_FORMAT_CSV)
        tl_write_table_csv(printer->out, table);
    else if (format == TL_FORMAT_MARKDOWN)
        tl_write_table_markdown(printer->out, table);
    else
        tl_write_table_text(printer->out, table, printer->terminal);
}
