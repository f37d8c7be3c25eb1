// What the heap commands print alike.
#pragma once

#include "cli/output/results.h"
#include "model/heap_results.h"

// "heap-2.nettrace (snapshot 2 of 4): 24,702 objects, 2.1 MB"
void tl_print_snapshot_heading(tl_cli *cli, const tl_heap *heap);
void tl_json_snapshot(tl_json *json, const tl_heap *heap);
// One row for each snapshot, with the change since the whole one before.
tl_table tl_timeline_table(tl_arena *arena, const tl_heap_timeline *timeline);

// "static sessions → Dictionary<Int32, Session> → Session". `root` may be NULL. NULL when there is no memory.
const char *tl_show_chain(tl_arena *arena, const char *root, const char *const *chain);
// "Sessions.fs:21"; NULL when the type has no anchor.
const char *tl_show_anchor(tl_arena *arena, const tl_heap_type *type);
