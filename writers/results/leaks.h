// The result of `leaks`.
#pragma once

#include "model/heap_results.h"
#include "model/source.h"
#include "writers/text/printer.h"

typedef struct {
    const tl_heap_history *history;
    const tl_leak_report *report;
    size_t rows; // Of the suspects, or else of the accumulation points.
    // For an editor's format: where a recorded path is on this machine.
    const tl_source *(*find_source)(void *sources, const char *path);
    void *sources;
} tl_leaks_view;

// TL_FORMAT_OWN is an editor's list of lines.
void tl_write_leaks(const tl_printer *printer, const tl_leaks_view *view);
