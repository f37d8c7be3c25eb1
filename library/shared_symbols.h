// Lets several threads use a catalogue's symbol store for a while.
#pragma once

#include "library/traces.h"
#include "readers/symbols/shared_finder.h"

// It must not move while it is in use.
typedef struct {
    tl_catalogue *catalogue;
    tl_diag *diag; // The catalogue's own.
    tl_diag of_store;
    tl_shared_finder finder; // For tl_locking_finder().
} tl_shared_symbols;

// Until the sharing ends, nothing else may be asked of the catalogue.
bool tl_share_symbols(tl_catalogue *catalogue, const tl_trace_set *set, tl_shared_symbols *shared);
// Passes the store's warnings and error on to the catalogue's diag. False if that then holds an error.
bool tl_end_sharing(tl_shared_symbols *shared);
