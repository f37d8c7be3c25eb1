// The options that say where and how a command's result is printed.
#pragma once

#include "cli/arguments.h"
#include "writers/text/printer.h"

extern const tl_option tl_format_options[]; // --format
extern const tl_option tl_common_options[]; // --json, --strict, --threads
extern const tl_option tl_row_options[];    // -n

tl_result_format tl_chosen_format(tl_cli *cli);
// The value of -n; SIZE_MAX for all rows.
size_t tl_row_limit(tl_cli *cli, size_t fallback);

tl_printer tl_printer_of(tl_cli *cli);
// For a command that prints text or, with --json, JSON: its --format, if it has one, means something else.
tl_printer tl_status_printer_of(const tl_cli *cli);

// Opens a file to write, unless it is one of the inputs. NULL on failure.
tl_output *tl_open_output(tl_cli *cli, const char *path);
