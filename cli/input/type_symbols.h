// What the program's symbols and allocation samples add to heap snapshots.
#pragma once

#include "analyzer/anchors/allocations.h"
#include "cli/input/symbols.h"
#include "model/heap_results.h"
#include "readers/heap/series.h"

typedef struct {
    const char *path;
    const tl_capture *capture;
} tl_capture_place;

typedef struct {
    tl_cli *cli;
    tl_symbol_store *store;
    TL_ARRAY(const tl_capture *) walks;
    TL_ARRAY(tl_capture_place) allocating; // Those with allocation samples that can be read again.

    // Each is read when it is first needed.
    size_t modules_in_program; // How many the store had then.
    tl_own_program program;
    tl_allocation_index *allocations;
} tl_type_symbols;

// Has a series gather what its inputs hold, by the command's --symbols and --source.
bool tl_watch_for_symbols(tl_cli *cli, tl_series_options *options);
// They live in the command's arena, and outlast the series.
static inline tl_type_symbols *tl_symbols_of(const tl_heap_series *series) {
    return tl_heap_series_context(series);
}

// Gives the reported types their enclosing types and their anchors.
bool tl_add_type_symbols(tl_type_symbols *symbols, tl_heap *heap);
// Gives the suspects the stacks that allocate them, if a capture has allocation samples.
bool tl_add_allocation_sites(tl_type_symbols *symbols, tl_leak_report *report);
