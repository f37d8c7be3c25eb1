// The types that the memory view lists, each with its largest paths from a root.
#pragma once

#include "model/heap_results.h"
#include "writers/html/page.h"

typedef struct {
    const tl_heap_summary *shown;
    uint32_t *positions; // Per type of the summary, its index in the page; TL_NONE if it is left out.
} tl_page_types;

// Writes the members `types`, `type_count`, `steps` and `names`. The types are the largest, the user's, and
// those of the report's first `suspect_count` suspects and of its accumulations.
bool tl_page_add_types(tl_page *page, const tl_heap_summary *shown, const tl_leak_report *leaks,
                       size_t suspect_count, tl_page_types *types);
// TL_NONE if the page does not have it.
uint32_t tl_page_type_index(const tl_page_types *types, const tl_heap_type *type);
