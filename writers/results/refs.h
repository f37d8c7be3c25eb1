// The result of `refs`.
#pragma once

#include "model/heap_results.h"
#include "writers/text/printer.h"

typedef struct {
    const tl_heap *heap;
    const char *type; // As the user gave it.
    const tl_retention *retention;
    size_t rows;      // Of paths.
    bool shows_graph; // In text too.
} tl_refs_view;

// TL_FORMAT_OWN is Graphviz's.
void tl_write_refs(const tl_printer *printer, const tl_refs_view *view);
