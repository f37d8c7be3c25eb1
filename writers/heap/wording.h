// The words for leaks, which the terminal, JSON and the page share. When there is no memory, the diag holds
// the error and the text is incomplete.
#pragma once

#include "writers/heap/path_text.h"

// "Sessions.fs:21"; NULL when the type has no anchor.
const char *tl_show_anchor(tl_arena *arena, const tl_heap_type *type);

// "QuoteCache.quotes"
const char *tl_show_holder(tl_arena *arena, const tl_holder *holder);
// "QuoteCache.quotes (Program.cs:85) grows by 2.0 MB per snapshot: Quote, Byte[]"
const char *tl_show_leak(tl_arena *arena, const tl_leak *leak);
// "⚠ HIGH"
const char *tl_confidence_mark(tl_confidence confidence);
// "⚠ HIGH +2.0 MB per snapshot"
const char *tl_show_leak_badge(tl_arena *arena, const tl_leak *leak);
// "250 × Canvas, 3 × Toolbar" for an event; NULL for any other leak.
const char *tl_show_subscribers(tl_arena *arena, const tl_leak *leak);

// "⚠ HIGH +70.3 KB leak (1000 objects)"; NULL for a resting array.
const char *tl_show_suspect_badge(tl_arena *arena, const tl_suspect *suspect);
// "static sessions (Dictionary<Int32, Session>) grew by 4.1 MB per snapshot and holds 2 growing types"
const char *tl_show_group(tl_arena *arena, const tl_suspect_group *group);

// The largest of the leaks that are most certain; NULL if there is none.
const tl_leak *tl_chief_leak(const tl_leak_report *report);
// The report in one sentence.
const char *tl_show_verdict(tl_arena *arena, const tl_leak_report *report);
