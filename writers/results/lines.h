// The result of `lines`.
#pragma once

#include "model/profile_results.h"
#include "writers/text/printer.h"

// "file:line: message", for an editor's list of problems.
#define TL_FORMAT_QUICKFIX TL_FORMAT_OWN

typedef struct {
    uint32_t context;      // How many lines of source to show around each hot line.
    bool shows_cold_lines; // Show the source of the rows without heat too.
} tl_lines_layout;

void tl_write_lines(const tl_printer *printer, const tl_lines_result *result, tl_lines_layout layout);
