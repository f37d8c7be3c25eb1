// The words for paths and leaks, which the terminal, JSON and the page share. When there is no memory, the
// diag holds the error and the text is incomplete.
#pragma once

#include "model/heap_results.h"

// The full names of a path's types, ending with NULL.
const char *const *tl_path_type_names(tl_arena *arena, const tl_reference_path *path);
// "static sessions → Dictionary<Int32, Session> → Session"
const char *tl_show_path(tl_arena *arena, const tl_reference_path *path);
// "Sessions.fs:21"; NULL when the type has no anchor.
const char *tl_show_anchor(tl_arena *arena, const tl_heap_type *type);

// "⚠ HIGH +70.3 KB leak (1000 objects)"; NULL for a resting array.
const char *tl_show_suspect_badge(tl_arena *arena, const tl_suspect *suspect);
// "static sessions (Dictionary<Int32, Session>) grew by 4.1 MB per snapshot and holds 2 growing types"
const char *tl_show_group(tl_arena *arena, const tl_suspect_group *group);
// The report in one sentence.
const char *tl_show_verdict(tl_arena *arena, const tl_leak_report *report);
