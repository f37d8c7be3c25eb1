#include "writers/text/source.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    TAB_WIDTH = 4,
    SHARE_WIDTH = 7,
    LONGEST_LINE = 1000 // Columns, when there is no terminal to set a limit.
};

typedef struct {
    tl_output *out;
    tl_terminal terminal;
    int amount_width, number_width;
    size_t code_width;
} layout;

static void write_code(const layout *page, const char *code) {
    for (size_t column = 0; *code;) {
        char character[5] = {0};
        tl_utf8_put(character, tl_utf8_next(&code));
        bool is_tab = character[0] == '\t';
        size_t width = is_tab ? TAB_WIDTH - column % TAB_WIDTH : tl_plain_width(character);
        if (column + width + (*code != '\0') > page->code_width) {
            tl_write_string(page->out, "…");
            return;
        }
        if (is_tab)
            tl_write_repeated(page->out, " ", width);
        else
            tl_write_plain(page->out, character);
        column += width;
    }
}

static void write_line(const layout *page, uint32_t number, const char *code, const tl_line_mark *mark) {
    tl_output *out = page->out;
    if (mark) {
        char share[sizeof(tl_shown) + 1];
        snprintf(share, sizeof share, "%s%s", mark->approximate ? "~" : "",
                 tl_show_percent(mark->share).text);
        tl_print(out, "%*s %*s ", page->amount_width, mark->amount.text, SHARE_WIDTH, share);
        tl_write_heat_bar(out, mark->share, page->terminal);
    } else {
        tl_write_repeated(out, " ", (size_t)page->amount_width + SHARE_WIDTH + 2 + TL_HEAT_BAR_WIDTH);
    }
    tl_write_style(out, TL_DIM, page->terminal);
    tl_print(out, " %*" PRIu32 " │", page->number_width, number);
    if (mark) tl_write_style(out, TL_RESET, page->terminal);
    if (*code) tl_write_char(out, ' ');
    write_code(page, code);
    if (!mark) tl_write_style(out, TL_RESET, page->terminal);
    tl_write_char(out, '\n');
}

static size_t margin_width(const layout *page) {
    return (size_t)page->amount_width + SHARE_WIDTH + TL_HEAT_BAR_WIDTH + (size_t)page->number_width + 4;
}

void tl_write_annotated_source(tl_output *out, const tl_source *source, const tl_line_mark *marks,
                               size_t count, uint32_t context, tl_terminal terminal) {
    layout page = {out, terminal, .number_width = snprintf(NULL, 0, "%zu", source->lines.count)};
    for (size_t i = 0; i < count; i++)
        page.amount_width = TL_MAX(page.amount_width, (int)strlen(marks[i].amount.text));
    size_t margin = margin_width(&page) + 2;
    page.code_width = terminal.width ? TL_MAX(terminal.width, margin + 1) - margin : LONGEST_LINE;

    size_t shown = 0, next_mark = 0; // The last line written, and the first mark after it.
    for (const tl_line_mark *hot = marks; hot != marks + count; hot++) {
        if (!hot->is_hot || hot->line > source->lines.count) continue;
        size_t first = TL_MAX(hot->line - TL_MIN(hot->line, context), shown + 1);
        size_t last = TL_MIN((size_t)hot->line + context, source->lines.count);
        if (shown && first == shown + 2) first--; // A gap of one line would take as much room as the line.
        if (shown && first > shown + 1) tl_print(out, "%*s┊\n", (int)margin_width(&page), "");
        for (size_t line = first; line <= last; shown = line++) {
            while (next_mark < count && marks[next_mark].line < line) next_mark++;
            bool marked = next_mark < count && marks[next_mark].line == line;
            write_line(&page, (uint32_t)line, source->lines.items[line - 1],
                       marked ? &marks[next_mark] : NULL);
        }
    }
}

void tl_write_quickfix(tl_output *out, const tl_source *source, const char *file, uint32_t line,
                       const char *message) {
    tl_write_plain(out, source->local_path ? source->local_path : file);
    tl_print(out, ":%" PRIu32 ": ", line);
    tl_write_plain(out, message);
    if (source->local_is_edited) tl_write_string(out, " (edited since the build)");
    tl_write_char(out, '\n');
}
