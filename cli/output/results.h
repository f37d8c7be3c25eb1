// The options that say where and how a command's result is printed.
#pragma once

#include "cli/arguments.h"
#include "writers/text/printer.h"

extern const tl_option tl_format_options[]; // --format
extern const tl_option tl_common_options[]; // --json, --strict
extern const tl_option tl_row_options[];    // -n

tl_result_format tl_chosen_format(tl_cli *cli);
// The value of -n; SIZE_MAX for all rows.
size_t tl_row_limit(tl_cli *cli, size_t fallback);

tl_printer tl_printer_of(tl_cli *cli);
// For a command that prints text or, with --json, JSON: its --format, if it has one, means something else.
tl_printer tl_status_printer_of(const tl_cli *cli);

// For results that are not yet printed by writers/results/.
#define TL_PRINTER_OF(cli) ((const tl_printer[]){tl_printer_of(cli)})
#define TL_JSON_PRINTER_OF(cli) (&(tl_printer){.out = (cli)->out, .arena = (cli)->arena})
#define tl_begin_json(cli) tl_begin_result(TL_JSON_PRINTER_OF(cli))
#define tl_end_json(cli, json) tl_end_result(TL_JSON_PRINTER_OF(cli), json)
#define tl_print_heading(cli, ...) tl_write_heading(TL_PRINTER_OF(cli), __VA_ARGS__)
#define tl_print_note(cli, ...) tl_write_note(TL_PRINTER_OF(cli), __VA_ARGS__)
#define tl_print_table(cli, table) tl_write_table(TL_PRINTER_OF(cli), table)

// Opens a file to write, unless it is one of the inputs. NULL on failure.
tl_output *tl_open_output(tl_cli *cli, const char *path);
