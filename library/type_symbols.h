// What the program's symbols and allocation samples add to heap snapshots.
#pragma once

#include "library/catalogue.h"
#include "model/heap_results.h"

// Gives the reported types their enclosing types and their anchors.
bool tl_add_type_symbols(tl_catalogue *catalogue, tl_heap *heap);
// Gives the suspects the stacks that allocate them, in `arena`, if a capture has allocation samples.
bool tl_add_allocation_sites(tl_catalogue *catalogue, tl_arena *arena, tl_leak_report *report);
