// What the program's symbols and allocation samples add to heap snapshots.
#pragma once

#include "analyzer/anchors/allocations.h"
#include "library/catalogue.h"
#include "model/heap_results.h"

// Gives the reported types their enclosing types and their anchors.
bool tl_add_type_symbols(tl_catalogue *catalogue, tl_heap *heap);

// These last until the catalogue reads a file again, and are NULL on failure.
// Empty if no capture has allocation samples.
const tl_allocation_index *tl_recorded_allocations(tl_catalogue *catalogue);
const tl_own_program *tl_own_program_of(tl_catalogue *catalogue);
