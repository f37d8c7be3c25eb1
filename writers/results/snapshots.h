// What the heap commands print alike.
#pragma once

#include "model/heap_results.h"
#include "writers/text/printer.h"

// "heap-2.nettrace (snapshot 2 of 4): 24,702 objects, 2.1 MB"
void tl_write_snapshot_heading(const tl_printer *printer, const tl_heap *heap);
void tl_json_snapshot(tl_json *json, const tl_heap *heap);
// One row for each snapshot, with the change since the whole one before.
tl_table tl_snapshot_table(tl_arena *arena, const tl_heap_history *history);
// The same with free space, and the process's sizes.
tl_table tl_process_snapshot_table(tl_arena *arena, const tl_heap_history *history,
                                   const tl_process_memory *process);
