// The places that allocate most of a type.
#pragma once

#include "analyzer/anchors/allocations.h"
#include "model/heap_results.h"

// What is known about the objects that stayed. A zeroed one says nothing.
typedef struct {
    uint32_t smallest, largest; // Their sizes.
    tl_source_line line;        // It adds them to their holder.
} tl_site_clues;

// Only stacks that fit the clues count: the busiest site of a common type is rarely the one that leaks.
// Stacks that differ only outside a site's frames are one site.
bool tl_find_allocation_sites(tl_arena *arena, const tl_allocation_index *index, const tl_heap_type *type,
                              tl_site_clues clues, tl_allocation_site_array *sites);
