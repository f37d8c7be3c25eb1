// A list of named values, which a result shows as JSON members or as a two-column table.
#pragma once

#include "writers/text/printer.h"

typedef struct {
    tl_column column; // Its key and title name the fact.
    tl_cell value;
} tl_fact;

typedef struct {
    tl_arena *arena;
    TL_ARRAY(tl_fact) list;
} tl_facts;

// Empty text is a missing value. As in a table, a NULL key or title leaves the fact out of those formats.
void tl_add_text_fact(tl_facts *facts, const char *key, const char *title, const char *text);
void tl_add_integer_fact(tl_facts *facts, const char *key, const char *title, tl_cell_kind kind,
                         int64_t integer);
void tl_add_share_fact(tl_facts *facts, const char *key, const char *title, double share);

void tl_json_facts(tl_json *json, const tl_facts *facts);
// CSV gets one row, under the keys.
void tl_write_facts(const tl_printer *printer, const tl_facts *facts);
