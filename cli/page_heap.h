// From a command's inputs to the memory sections of a report.
#pragma once

#include "cli/command.h"
#include "readers/symbols/store.h"
#include "writers/html/page.h"

// Reads the operands again, for their snapshots. Those in a pipe are left out, with a warning.
// Gives the store that knows the sources of the types' lines; NULL on failure.
tl_symbol_store *tl_add_heap_to_page(tl_cli *cli, tl_page *page);
