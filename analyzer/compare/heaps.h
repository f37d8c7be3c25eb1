// Compares the bytes in two sets of heap snapshots. Each snapshot stands for one run of the program.
#pragma once

#include "analyzer/compare/rows.h"
#include "analyzer/compare/verdict/judge.h"
#include "model/heap_results.h"

// `by` is types, modules or roots; the summaries need their paths. Neither side may be empty.
bool tl_compare_heaps(tl_arena *arena, const tl_heap_timeline sides[TL_SIDES], tl_compared by,
                      const tl_criteria *criteria, tl_comparison *comparison);
