// A command describes its columns once; text, JSON, CSV and Markdown follow.
// Cells are added left to right, row after row. A failure sticks in the arena's diag.
#pragma once

#include "base/array.h"

typedef enum {
    TL_CELL_TEXT,     // text
    TL_CELL_NAME,     // text that is code; shortened to fit a terminal
    TL_CELL_LIST,     // names; an array in JSON
    TL_CELL_FLAG,     // integer, 0 or 1
    TL_CELL_ID,       // integer, shown without separators
    TL_CELL_COUNT,    // integer
    TL_CELL_BYTES,    // integer
    TL_CELL_DURATION, // integer nanoseconds; milliseconds in JSON and CSV
    TL_CELL_NUMBER,   // number
    TL_CELL_SHARE,    // number from 0 to 1; a percentage for people
    TL_CELL_HEAT,     // a share with a heat bar
} tl_cell_kind;

typedef struct {
    const char *key;   // In JSON and CSV; NULL leaves the column out of them.
    const char *title; // In text and Markdown; NULL leaves it out of them.
    tl_cell_kind kind;
    bool show_sign; // A change: people see "+" before a gain.
    bool optional;  // Dropped when the terminal is too narrow.
} tl_column;

typedef struct {
    bool missing;       // null in JSON, empty elsewhere.
    const char *prefix; // Tree lines before a name, for people only. May be NULL.
    union {
        const char *text;
        const char *const *list; // Ends with NULL.
        int64_t integer;
        double number;
    };
} tl_cell;

typedef struct {
    tl_arena *arena;
    const tl_column *columns; // Borrowed, as are the cells' strings.
    size_t column_count;
    TL_ARRAY(tl_cell) cells;
} tl_table;

#define TL_TABLE(memory, fixed_columns)                                                                      \
    ((tl_table){.arena = (memory), .columns = (fixed_columns), .column_count = TL_COUNT_OF(fixed_columns)})

// For columns that are chosen at run time.
static inline tl_table tl_table_copying(tl_arena *arena, const tl_column *columns, size_t count) {
    tl_column *copy = TL_NEW(arena, tl_column, count);
    for (size_t i = 0; copy && i < count; i++) copy[i] = columns[i];
    return (tl_table){.arena = arena, .columns = copy, .column_count = count};
}

static inline size_t tl_row_count(const tl_table *table) {
    return table->cells.count / table->column_count;
}

static inline void tl_add_cell(tl_table *table, tl_cell cell) {
    (void)TL_PUSH(table->arena, &table->cells, cell);
}
// NULL is a missing value.
static inline void tl_add_text(tl_table *table, const char *text) {
    tl_add_cell(table, (tl_cell){.missing = !text, .text = text});
}
static inline void tl_add_integer(tl_table *table, int64_t integer) {
    tl_add_cell(table, (tl_cell){.integer = integer});
}
static inline void tl_add_number(tl_table *table, double number) {
    tl_add_cell(table, (tl_cell){.number = number});
}
// Two cells, both missing when the file is not known.
static inline void tl_add_location(tl_table *table, const char *file, uint32_t line) {
    tl_add_text(table, file);
    tl_add_cell(table, (tl_cell){.missing = !file || !line, .integer = line});
}

// 0 for a cold share, then 1 to 4 from 1, 5, 10 and 20%.
static inline int tl_heat_level(double share) {
    return (share >= 0.01) + (share >= 0.05) + (share >= 0.1) + (share >= 0.2);
}
