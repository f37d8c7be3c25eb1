// One table as aligned text, Markdown, CSV or JSON.
#pragma once

#include "base/units.h"
#include "model/table.h"
#include "writers/text/json.h"
#include "writers/text/plain.h"

void tl_write_table_text(tl_output *out, const tl_table *table, tl_terminal terminal);
void tl_write_table_markdown(tl_output *out, const tl_table *table);
void tl_write_table_csv(tl_output *out, const tl_table *table);
// An array with one object per row.
void tl_json_table(tl_json *json, const char *key, const tl_table *table);
// One row's members, inside an object that the caller has begun.
void tl_json_row(tl_json *json, const tl_table *table, size_t row);
void tl_json_cell(tl_json *json, const char *key, tl_cell_kind kind, const tl_cell *cell);

// A numeric cell as people read it.
tl_shown tl_show_cell(const tl_column *column, const tl_cell *cell);
// The text of a cell of any kind; numbers are kept in `buffer`.
const char *tl_cell_text(tl_arena *arena, const tl_column *column, const tl_cell *cell, tl_shown *buffer);

static inline bool tl_is_textual(tl_cell_kind kind) {
    return kind <= TL_CELL_FLAG;
}
