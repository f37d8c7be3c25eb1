// The captures behind some paths, read once and then asked about. The queries are in the headers beside this
// one. A catalogue belongs to one thread, and reports to the diag that it was opened with.
#pragma once

#include "readers/symbols/store.h"

// What the caller is going to ask about. These are bits. Whatever else it asks about is read then, which
// costs a second pass over those files and is not possible for a pipe.
enum {
    TL_NEED_TRACES = 1,           // Samples and events.
    TL_NEED_WALK_EVENTS = 2,      // Also the traces of the sessions that took heap snapshots.
    TL_NEED_SNAPSHOTS = 4,        // The list of heap snapshots, with their totals.
    TL_NEED_ONE_GRAPH = 8,        // The graph of the snapshot that `snapshot_number` names.
    TL_NEED_LAST_GRAPHS = 16,     // The graph of each recording's last snapshot.
    TL_NEED_ALL_GRAPHS = 32,      // The summary of every snapshot.
    TL_NEED_ADDRESSES = 64,       // Graphs keep their objects' addresses. This cannot be asked for later.
    TL_NEED_HEAP_OR_SAMPLES = 128 // The needs about snapshots hold only for inputs without samples.
};

typedef struct {
    tl_string_array paths; // Captures, recordings, folders of either, archives, or "-".
    tl_string_array symbol_folders, source_folders;
    uint32_t process_id;    // Which one to read where the captures hold several; 0 leaves it to the reader.
    size_t snapshot_number; // Counting from 1; 0 is the last whole one.
    unsigned needs;
    unsigned details;   // TL_READ_ bits; tl_details_for() gives those of a metric.
    bool is_long_lived; // It will get many queries, so it keeps their common parts instead of memory low.
} tl_open_options;

typedef struct tl_catalogue tl_catalogue;

// The options' strings are copied. NULL on failure.
tl_catalogue *tl_open_catalogue(tl_diag *diag, const tl_open_options *options);
// Reads the files that are new or have changed, and forgets those that are gone. If there were any, what
// earlier queries returned must no longer be used. `changed` may be NULL.
bool tl_refresh_catalogue(tl_catalogue *catalogue, bool *changed);
void tl_close_catalogue(tl_catalogue *catalogue); // NULL is fine.

tl_diag *tl_catalogue_diag(const tl_catalogue *catalogue);
// For messages: the one path, or "the input".
const char *tl_catalogue_name(const tl_catalogue *catalogue);
tl_symbol_store *tl_catalogue_symbols(const tl_catalogue *catalogue);
// Whether there is a heap snapshot, even if none has been read.
bool tl_has_snapshots(const tl_catalogue *catalogue);
