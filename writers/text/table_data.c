// Tables for programs: JSON and CSV.
#include "writers/text/table.h"

#include <math.h>

void tl_json_cell(tl_json *json, const char *key, tl_cell_kind kind, const tl_cell *cell) {
    if (cell->missing) {
        tl_json_null(json, key);
        return;
    }
    switch (kind) {
    case TL_CELL_TEXT:
    case TL_CELL_NAME: tl_json_string(json, key, cell->text); break;
    case TL_CELL_LIST:
        tl_json_begin_array(json, key);
        for (const char *const *item = cell->list; *item; item++) tl_json_string(json, NULL, *item);
        tl_json_end_array(json);
        break;
    case TL_CELL_FLAG: tl_json_bool(json, key, cell->integer); break;
    case TL_CELL_ID:
    case TL_CELL_COUNT:
    case TL_CELL_BYTES: tl_json_integer(json, key, cell->integer); break;
    case TL_CELL_DURATION: tl_json_milliseconds(json, key, cell->integer); break;
    case TL_CELL_NUMBER:
    case TL_CELL_SHARE:
    case TL_CELL_HEAT: tl_json_number(json, key, cell->number); break;
    }
}

void tl_json_row(tl_json *json, const tl_table *table, size_t row) {
    const tl_cell *cells = table->cells.items + row * table->column_count;
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].key)
            tl_json_cell(json, table->columns[i].key, table->columns[i].kind, &cells[i]);
}

void tl_json_table(tl_json *json, const char *key, const tl_table *table) {
    tl_json_begin_array(json, key);
    for (size_t row = 0; row < tl_row_count(table) && tl_ok(table->arena->diag); row++) {
        tl_json_begin_object(json, NULL);
        tl_json_row(json, table, row);
        tl_json_end_object(json);
    }
    tl_json_end_array(json);
}

static void write_csv_cell(tl_output *out, const tl_column *column, const tl_cell *cell) {
    tl_shown buffer;
    if (cell->missing) return;
    if (column->kind == TL_CELL_FLAG)
        tl_write_string(out, cell->integer ? "true" : "false");
    else if (tl_is_textual(column->kind))
        tl_write_csv_text(out, tl_cell_text(out->arena, column, cell, &buffer));
    else if (column->kind == TL_CELL_DURATION)
        tl_write_milliseconds(out, cell->integer);
    else if (column->kind < TL_CELL_DURATION)
        tl_write_integer(out, cell->integer);
    else if (isfinite(cell->number))
        tl_write_number(out, cell->number);
}

// The header when `cells` is NULL.
static void write_csv_row(tl_output *out, const tl_table *table, const tl_cell *cells) {
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++) {
        if (!table->columns[i].key) continue;
        tl_write_string(out, separator);
        separator = ",";
        if (cells)
            write_csv_cell(out, &table->columns[i], &cells[i]);
        else
            tl_write_string(out, table->columns[i].key);
    }
    tl_write_char(out, '\n');
}

void tl_write_table_csv(tl_output *out, const tl_table *table) {
    if (tl_ok(table->arena->diag)) write_csv_row(out, table, NULL);
    for (size_t row = 0; row < tl_row_count(table) && tl_ok(table->arena->diag); row++)
        write_csv_row(out, table, table->cells.items + row * table->column_count);
}
