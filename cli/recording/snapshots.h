// The ordinary heap pipeline, run on each snapshot as it is taken: it writes the .gcdump and ranks leaks.
// The raw walk is safe by then, so a failure here is only a warning.
#pragma once

#include "cli/command.h"
#include "model/heap_results.h"

enum {
    TL_WATCHED_SNAPSHOTS = 8 // Enough for the highest confidence, and a bound on memory.
};

// A zeroed one is empty. It must not move once it is used.
typedef struct {
    tl_diag diag;
    tl_arena arenas[TL_WATCHED_SNAPSHOTS], report_arena;
    tl_heap_summary summaries[TL_WATCHED_SNAPSHOTS]; // The latest, oldest first.
    size_t taken;
    tl_leak_report leaks;
} tl_leak_watch;

// Writes the .gcdump beside the walk at `path`, unless --no-gcdump, and returns its path or NULL. `watch` may
// be NULL.
const char *tl_digest_snapshot(tl_cli *cli, const char *path, tl_leak_watch *watch);
// Once the recording has ended: adds what the process itself did, if that can be read.
void tl_add_process_to_watch(tl_leak_watch *watch, const char *folder);
void tl_leak_watch_free(tl_leak_watch *watch);
