// Prints the result of `diff` and `compare`.
#pragma once

#include "model/comparison.h"
#include "writers/text/printer.h"

// No changed row is left out, and people are spared the small ones that explain nothing.
size_t tl_default_comparison_rows(const tl_comparison *comparison, tl_result_format format);
void tl_write_comparison(const tl_printer *printer, const tl_comparison *comparison, size_t rows);
