// The result of `leaks`.
#pragma once

#include "model/heap_results.h"
#include "model/source.h"
#include "writers/text/printer.h"

typedef struct {
    const tl_heap_history *history;
    const tl_leak_report *report;
    size_t rows;           // Of each list.
    bool by_type;          // Text shows the suspects instead of the leaks.
    bool has_tripped_gate; // Then it shows them if there is no leak.
    // For an editor's format: where a recorded path is on this machine.
    const tl_source *(*find_source)(void *sources, const char *path);
    void *sources;
} tl_leaks_view;

// TL_FORMAT_OWN is an editor's list of lines.
void tl_write_leaks(const tl_printer *printer, const tl_leaks_view *view);
