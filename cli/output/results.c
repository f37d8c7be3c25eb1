#include "cli/output/results.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LONGEST_PARAGRAPH = 4096
};

const tl_option tl_format_options[] = {{"format", 0, TL_TABLE_FORMATS, "How to print the result"}, {0}};
const tl_option tl_common_options[] = {
    {"json", 0, NULL, "Print the result, or the error, as JSON"},
    {"strict", 0, NULL, "Fail on a capture that is cut off, damaged or lost events"},
    {0},
};
const tl_option tl_row_options[] = {{"rows", 'n', "N", "Show this many rows; 0 shows all"}, {0}};

tl_result_format tl_chosen_format(tl_cli *cli) {
    return (tl_result_format)tl_arg_choice(cli, "format",
                                           tl_flag(cli, "json") ? TL_FORMAT_JSON : TL_FORMAT_TEXT);
}

size_t tl_row_limit(tl_cli *cli, size_t fallback) {
    size_t rows = (size_t)tl_arg_count(cli, "rows", fallback, SIZE_MAX);
    return rows ? rows : SIZE_MAX;
}

tl_json tl_begin_json(tl_cli *cli) {
    tl_json json = {.out = cli->out, .spread = 2};
    tl_json_begin_object(&json, NULL);
    return json;
}

void tl_end_json(tl_cli *cli, tl_json *json) {
    tl_json_warnings(json, cli->diag);
    tl_json_end_object(json);
}

static void set_apart(tl_cli *cli) {
    if (tl_output_size(cli->out)) tl_write_char(cli->out, '\n');
}

static void print_paragraph(tl_cli *cli, bool is_heading, const char *format, va_list arguments) {
    tl_result_format chosen = tl_chosen_format(cli);
    if (chosen != TL_FORMAT_TEXT && chosen != TL_FORMAT_MARKDOWN) return;
    char text[LONGEST_PARAGRAPH];
    vsnprintf(text, sizeof text, format, arguments);
    set_apart(cli);
    if (chosen == TL_FORMAT_MARKDOWN) {
        if (is_heading) tl_write_string(cli->out, "### ");
        tl_write_markdown_text(cli->out, text);
        tl_write_char(cli->out, '\n');
        return;
    }
    if (is_heading) tl_write_style(cli->out, TL_BOLD, cli->terminal);
    tl_write_wrapped(cli->out, text, 0, cli->terminal);
    if (is_heading) tl_write_style(cli->out, TL_RESET, cli->terminal);
}

void tl_print_heading(tl_cli *cli, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_paragraph(cli, true, format, arguments);
    va_end(arguments);
}

void tl_print_note(tl_cli *cli, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_paragraph(cli, false, format, arguments);
    va_end(arguments);
}

void tl_print_table(tl_cli *cli, const tl_table *table) {
    tl_result_format format = tl_chosen_format(cli);
    if (format != TL_FORMAT_CSV && !tl_row_count(table)) return;
    set_apart(cli);
    if (format == TL_FORMAT_CSV)
        tl_write_table_csv(cli->out, table);
    else if (format == TL_FORMAT_MARKDOWN)
        tl_write_table_markdown(cli->out, table);
    else
        tl_write_table_text(cli->out, table, cli->terminal);
}

tl_output *tl_open_output(tl_cli *cli, const char *path) {
    struct stat output, input;
    if (stat(path, &output) == 0 && S_ISREG(output.st_mode)) {
        TL_EACH(const char *const, operand, &cli->operands) {
            int missing = strcmp(*operand, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(*operand, &input);
            if (missing || input.st_dev != output.st_dev || input.st_ino != output.st_ino) continue;
            tl_fail(cli->diag, TL_ERROR_USAGE,
                    "%s is an input, and would be overwritten. Write to another file.", path);
            return NULL;
        }
    }
    return tl_output_to_file(cli->arena, path, 0666);
}
