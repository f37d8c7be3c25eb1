// Sums up the requests of some traces by endpoint.
#pragma once

#include "analyzer/profile/builder.h"
#include "model/request_results.h"

typedef struct {
    const char *endpoint; // Patterns, one per line. NULL keeps all.
    int64_t from, to;     // For a request's start, from that of its capture.
    size_t slowest;       // How many to list.
} tl_requests_query;

#define TL_ALL_REQUESTS ((tl_requests_query){.to = INT64_MAX})

// The result does not point into the traces.
bool tl_summarize_requests(tl_arena *arena, const tl_trace_array *traces, tl_symbol_finder symbols,
                           const tl_requests_query *query, tl_requests_result *result);
