// Text from a capture, written so that it stays text: control characters show as \x1b or \u202e.
#pragma once

#include "base/output.h"

// How the terminal can show things. Zeroed: unlimited width, no colour.
typedef struct {
    size_t width;
    bool colour;
} tl_terminal;

#define TL_BOLD "\033[1m"
#define TL_DIM "\033[2m"
#define TL_RED "\033[31m"
#define TL_GREEN "\033[32m"
#define TL_YELLOW "\033[33m"
#define TL_RESET "\033[0m"

enum {
    TL_HEAT_BAR_WIDTH = 10
};

size_t tl_plain_width(const char *text);
void tl_write_plain(tl_output *out, const char *text);
// At most `width` columns: the start and the end of the text around an ellipsis. Returns the columns used.
size_t tl_write_shortened(tl_output *out, const char *text, size_t width);
// A paragraph, broken at spaces to fit the terminal. The cursor is `indent` columns in, as later lines will
// be.
void tl_write_wrapped(tl_output *out, const char *text, size_t indent, tl_terminal terminal);
// Writes one of the styles above, if the terminal has colour.
void tl_write_style(tl_output *out, const char *style, tl_terminal terminal);
// TL_HEAT_BAR_WIDTH columns, coloured by heat level.
void tl_write_heat_bar(tl_output *out, double share, tl_terminal terminal);

void tl_write_markdown_text(tl_output *out, const char *text);
// A code span that is safe in a table cell.
void tl_write_markdown_code(tl_output *out, const char *text);
// Quoted when needed, and never taken for a formula by a spreadsheet.
void tl_write_csv_text(tl_output *out, const char *text);
