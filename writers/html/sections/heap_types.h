// The types that the memory view lists, each with its largest paths from a root.
#pragma once

#include "model/heap_results.h"
#include "writers/html/sections/heap_steps.h"

typedef struct {
    const tl_heap_summary *shown;
    uint32_t *positions; // Per type of the summary, its index in the page; TL_NONE if it is left out.
    tl_page_steps steps; // Of their paths. Write these once all paths are in.
} tl_page_types;

// Writes the members `types` and `type_count`. The types are the largest, the user's, and those of the
// report's leaks, accumulations and first `suspect_count` suspects.
bool tl_page_add_types(tl_page *page, const tl_heap_summary *shown, const tl_leak_report *leaks,
                       size_t suspect_count, tl_page_types *types);
// The collection, where the accumulation is in one's insides.
const tl_heap_type *tl_accumulating_type(const tl_accumulation *accumulation);
// TL_NONE if the page does not have it.
uint32_t tl_page_type_index(const tl_page_types *types, const tl_heap_type *type);
