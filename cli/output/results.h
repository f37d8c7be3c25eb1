// Printing a command's result in the format that the user chose.
#pragma once

#include "cli/arguments.h"
#include "writers/text/table.h"

// A command with further formats declares its own --format, whose choices begin with these.
#define TL_TABLE_FORMATS "text|json|csv|markdown"
typedef enum {
    TL_FORMAT_TEXT,
    TL_FORMAT_JSON,
    TL_FORMAT_CSV,
    TL_FORMAT_MARKDOWN,
    TL_FORMAT_OWN
} tl_result_format;

extern const tl_option tl_format_options[]; // --format
extern const tl_option tl_common_options[]; // --json, --strict
extern const tl_option tl_row_options[];    // -n

tl_result_format tl_chosen_format(tl_cli *cli);
// The value of -n; SIZE_MAX for all rows.
size_t tl_row_limit(tl_cli *cli, size_t fallback);

// A JSON result is one object on standard output; ending it adds the warnings so far.
tl_json tl_begin_json(tl_cli *cli);
void tl_end_json(tl_cli *cli, tl_json *json);

// These follow the chosen format, other than JSON. CSV gets the table alone. Blocks are set apart by a blank
// line.
void tl_print_heading(tl_cli *cli, const char *format, ...) TL_PRINTF(2, 3);
void tl_print_note(tl_cli *cli, const char *format, ...) TL_PRINTF(2, 3);
void tl_print_table(tl_cli *cli, const tl_table *table);

// Opens a file to write, unless it is one of the inputs. NULL on failure.
tl_output *tl_open_output(tl_cli *cli, const char *path);
