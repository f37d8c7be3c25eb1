// Compares the bytes in two sets of heap snapshots. Each snapshot stands for one recording.
#pragma once

#include "analyzer/compare/rows.h"
#include "model/heap_results.h"

// `by` is types, modules or roots; the summaries need their paths. Neither side may be empty.
bool tl_compare_heaps(tl_arena *arena, const tl_heap_history sides[TL_SIDES], tl_compared by,
                      const tl_criteria *criteria, tl_comparison *comparison);
