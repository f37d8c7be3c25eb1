// The results of `heap`.
#pragma once

#include "model/heap_results.h"
#include "writers/text/printer.h"

void tl_write_heap_groups(const tl_printer *printer, const tl_heap *heap, const tl_heap_groups *groups,
                          size_t rows);
void tl_write_dominators(const tl_printer *printer, const tl_heap *heap, const tl_dominator_view *view,
                         size_t rows);
