// The result of `tree`.
#pragma once

#include "model/profile_results.h"
#include "writers/text/printer.h"

// In text, nested calls of one function are one row, and count as one towards the limit.
void tl_write_tree(const tl_printer *printer, const tl_tree_result *result, size_t row_limit);
