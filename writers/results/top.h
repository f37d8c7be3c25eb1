// The result of `top`.
#pragma once

#include "model/profile_results.h"
#include "writers/text/printer.h"

void tl_write_top(const tl_printer *printer, const tl_top_result *top, size_t row_limit);
