// The places that allocate most of a type.
#pragma once

#include "analyzer/anchors/allocations.h"
#include "model/heap_results.h"

// Fills the suspect's `allocated_at`. Stacks that differ only outside a site's frames are one site.
bool tl_find_allocation_sites(tl_arena *arena, const tl_allocation_index *index, tl_suspect *suspect);
