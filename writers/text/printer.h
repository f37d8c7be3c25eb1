// Prints a command's result in the format that the user chose. The files of writers/results/ print through
// it.
#pragma once

#include "writers/text/table.h"

// In the order of tl_result_format. A command with further formats appends its own.
#define TL_TABLE_FORMATS "text|json|csv|markdown"
typedef enum {
    TL_FORMAT_TEXT,
    TL_FORMAT_JSON,
    TL_FORMAT_CSV,
    TL_FORMAT_MARKDOWN,
    TL_FORMAT_OWN
} tl_result_format;

typedef struct {
    tl_output *out;
    tl_arena *arena; // For tables and text that are made on the way.
    tl_result_format format;
    tl_terminal terminal;
} tl_printer;

// A JSON result is one object. Ending it adds the warnings so far.
tl_json tl_begin_result(const tl_printer *printer);
void tl_end_result(const tl_printer *printer, tl_json *json);

// For the formats other than JSON. CSV gets the tables alone. A blank line sets the blocks apart.
void tl_write_heading(const tl_printer *printer, const char *format, ...) TL_PRINTF(2, 3);
void tl_write_note(const tl_printer *printer, const char *format, ...) TL_PRINTF(2, 3);
void tl_write_table(const tl_printer *printer, const tl_table *table);
