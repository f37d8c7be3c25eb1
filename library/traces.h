// The catalogue's samples and events.
#pragma once

#include "library/catalogue.h"
#include "model/overview.h"

// A pprof file, or why it could not be read.
typedef struct {
    const char *name;
    tl_profile *profile;
    tl_error_code error;
    const char *message;       // The error's.
    const tl_warning *warning; // NULL when there is none.
    bool is_member, is_dropped;
} tl_pprof_input;

typedef struct {
    tl_trace_array traces;           // Linked to each other. Copies of one capture are here once.
    TL_ARRAY(tl_pprof_input) pprofs; // Those that are no export of a capture beside them.
    tl_symbol_store *symbols;        // NULL leaves frames without lines.
    bool has_snapshots;
    tl_recording_notes notes; // Of the last recording among the inputs.
} tl_trace_set;

// `details` are TL_READ_ bits. Also reports each capture's damage. The set belongs to the catalogue, and
// lasts until that reads a file again. NULL on failure.
const tl_trace_set *tl_query_traces(tl_catalogue *catalogue, unsigned details);
// Frees every capture, for a caller that has all it needs from them. The symbols stay.
void tl_release_captures(tl_catalogue *catalogue);

// "27,671 events of Microsoft-Windows-DotNETRuntime, ..."
const char *tl_describe_contents(tl_arena *arena, const tl_trace_set *set);

// The providers that have events, the busiest first.
bool tl_count_providers(tl_arena *arena, const tl_trace_array *traces, tl_provider_counts *counts);
