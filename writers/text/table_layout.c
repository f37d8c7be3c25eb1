// Tables for people: aligned text and Markdown.
#include "base/text.h"
#include "writers/text/table.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    GAP = 2,
    NARROWEST_NAME = 12,
    COMFORTABLE_NAME = 40,
    WIDEST_PADDING = 80,
    WIDEST_PIPED_NAME = 140
};

tl_shown tl_show_cell(const tl_column *column, const tl_cell *cell) {
    tl_shown shown = {""};
    switch (column->kind) {
    case TL_CELL_ID: snprintf(shown.text, sizeof shown.text, "%" PRId64, cell->integer); break;
    case TL_CELL_COUNT: shown = tl_show_count(cell->integer); break;
    case TL_CELL_BYTES: shown = tl_show_bytes(cell->integer); break;
    case TL_CELL_DURATION: shown = tl_show_duration(cell->integer); break;
    case TL_CELL_NUMBER: snprintf(shown.text, sizeof shown.text, "%.4g", cell->number); break;
    default: shown = tl_show_percent(cell->number); break;
    }
    bool gain = column->kind <= TL_CELL_DURATION ? cell->integer > 0 : cell->number > 0;
    if (column->show_sign && gain && shown.text[0] != '<') {
        memmove(shown.text + 1, shown.text, sizeof shown.text - 2);
        shown.text[0] = '+';
    }
    return shown;
}

const char *tl_cell_text(tl_arena *arena, const tl_column *column, const tl_cell *cell, tl_shown *buffer) {
    if (cell->missing) return "";
    if (column->kind == TL_CELL_FLAG) return cell->integer ? "yes" : "no";
    if (column->kind == TL_CELL_LIST) {
        tl_text joined = {0};
        for (const char *const *item = cell->list; *item; item++)
            if (!tl_text_add_string(arena, &joined, item == cell->list ? "" : " → ") ||
                !tl_text_add_string(arena, &joined, *item))
                return "";
        return tl_text_string(&joined);
    }
    if (tl_is_textual(column->kind)) return cell->text;
    *buffer = tl_show_cell(column, cell);
    return buffer->text;
}

static bool is_name(const tl_column *column) {
    return column->kind == TL_CELL_NAME || column->kind == TL_CELL_LIST;
}

static size_t bar_width(const tl_column *column) {
    return column->kind == TL_CELL_HEAT ? 1 + TL_HEAT_BAR_WIDTH : 0;
}

// A width of 0 hides a column; so does having nothing in any row.
static void measure(tl_arena *arena, const tl_table *table, size_t *widths) {
    for (size_t i = 0; i < table->column_count; i++) {
        const tl_column *column = &table->columns[i];
        if (!column->title) continue;
        for (size_t row = 0; row < tl_row_count(table); row++) {
            const tl_cell *cell = &table->cells.items[row * table->column_count + i];
            tl_shown buffer;
            size_t width = tl_plain_width(tl_cell_text(arena, column, cell, &buffer));
            if (cell->prefix) width += tl_plain_width(cell->prefix);
            widths[i] = TL_MAX(widths[i], width);
        }
        if (widths[i]) widths[i] = TL_MAX(widths[i], tl_plain_width(column->title));
    }
}

// The table's width when no name is wider than `name_limit`.
static size_t width_with(const tl_table *table, const size_t *widths, size_t name_limit) {
    size_t total = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        if (!widths[i]) continue;
        size_t width = is_name(&table->columns[i]) ? TL_MIN(widths[i], name_limit) : widths[i];
        total += (total ? GAP : 0) + width + bar_width(&table->columns[i]);
    }
    return total;
}

static void fit(const tl_table *table, size_t *widths, size_t available) {
    for (size_t i = table->column_count; i-- > 0;)
        if (table->columns[i].optional && width_with(table, widths, COMFORTABLE_NAME) > available)
            widths[i] = 0;
    size_t name_limit = available;
    while (name_limit > NARROWEST_NAME && width_with(table, widths, name_limit) > available) name_limit--;
    for (size_t i = 0; i < table->column_count; i++)
        if (is_name(&table->columns[i])) widths[i] = TL_MIN(widths[i], name_limit);
}

// Whether its cells would push another column out of line if they overflowed.
static bool is_inner_name(const tl_table *table, const size_t *widths, size_t column) {
    for (size_t i = column + 1; i < table->column_count; i++)
        if (widths[i]) return is_name(&table->columns[column]);
    return false;
}

// Returns how many of the columns are left.
static size_t write_cell_text(tl_output *out, const char *prefix, const char *text, size_t width,
                              bool may_overflow) {
    if (may_overflow) {
        size_t used = tl_write_shortened(out, prefix, SIZE_MAX);
        used += tl_write_shortened(out, text, SIZE_MAX);
        return width - TL_MIN(used, width);
    }
    width -= tl_write_shortened(out, prefix, width - TL_MIN(tl_plain_width(text), (width + 1) / 2));
    return width - tl_write_shortened(out, text, width);
}

// The titles when `cells` is NULL.
static void write_text_row(tl_output *out, const tl_table *table, const size_t *widths, const tl_cell *cells,
                           tl_terminal terminal) {
    size_t pending = 0; // Spaces are written only before something, so no line ends with them.
    if (!cells) tl_write_style(out, TL_BOLD, terminal);
    for (size_t i = 0; i < table->column_count; i++) {
        const tl_column *column = &table->columns[i];
        if (!widths[i]) continue;
        tl_shown buffer;
        const char *text = cells ? tl_cell_text(out->arena, column, &cells[i], &buffer) : column->title;
        size_t left = widths[i];
        if (!tl_is_textual(column->kind)) {
            pending += left - tl_plain_width(text);
            left = tl_plain_width(text);
        }
        if (*text) {
            tl_write_repeated(out, " ", pending);
            pending = 0;
            left = write_cell_text(out, cells && cells[i].prefix ? cells[i].prefix : "", text, left,
                                   !terminal.width && !is_inner_name(table, widths, i));
        }
        if (cells && *text && column->kind == TL_CELL_HEAT) {
            tl_write_char(out, ' ');
            tl_write_heat_bar(out, cells[i].number, terminal);
        } else {
            pending += bar_width(column);
        }
        pending += left + GAP;
    }
    if (!cells) tl_write_style(out, TL_RESET, terminal);
    tl_write_char(out, '\n');
}

static size_t *measured_widths(tl_output *out, const tl_table *table) {
    if (!tl_row_count(table) || !tl_ok(table->arena->diag)) return NULL;
    size_t *widths = TL_NEW(out->arena, size_t, table->column_count);
    if (widths) measure(out->arena, table, widths);
    return tl_ok(out->arena->diag) ? widths : NULL;
}

void tl_write_table_text(tl_output *out, const tl_table *table, tl_terminal terminal) {
    size_t *widths = measured_widths(out, table);
    if (!widths) return;
    if (terminal.width) fit(table, widths, terminal.width);
    // In a pipe only a very long name is shortened, and only if a column follows it.
    for (size_t i = 0; !terminal.width && i < table->column_count; i++) {
        size_t widest = is_inner_name(table, widths, i) ? WIDEST_PIPED_NAME : WIDEST_PADDING;
        widths[i] = TL_MIN(widths[i], widest);
    }
    bool has_titles = false;
    for (size_t i = 0; i < table->column_count; i++) has_titles |= widths[i] && *table->columns[i].title;
    if (has_titles) write_text_row(out, table, widths, NULL, terminal);
    for (size_t row = 0; row < tl_row_count(table); row++)
        write_text_row(out, table, widths, table->cells.items + row * table->column_count, terminal);
}

static void write_markdown_cell(tl_output *out, const tl_column *column, const tl_cell *cell) {
    tl_shown buffer;
    const char *text = tl_cell_text(out->arena, column, cell, &buffer);
    for (const char *at = cell->prefix; at && *at; at++) {
        if (*at == ' ')
            tl_write_string(out, "&nbsp;");
        else
            tl_write_char(out, *at);
    }
    if (is_name(column))
        tl_write_markdown_code(out, text);
    else
        tl_write_markdown_text(out, text);
}

void tl_write_table_markdown(tl_output *out, const tl_table *table) {
    const size_t *widths = measured_widths(out, table);
    if (!widths) return;
    for (size_t line = 0; line < 2 + tl_row_count(table); line++) {
        for (size_t i = 0; i < table->column_count; i++) {
            const tl_column *column = &table->columns[i];
            if (!widths[i]) continue;
            tl_write_string(out, "| ");
            if (line == 0)
                tl_write_markdown_text(out, column->title);
            else if (line == 1)
                tl_write_string(out, tl_is_textual(column->kind) ? "---" : "---:");
            else
                write_markdown_cell(out, column, &table->cells.items[(line - 2) * table->column_count + i]);
            tl_write_char(out, ' ');
        }
        tl_write_string(out, "|\n");
    }
}
