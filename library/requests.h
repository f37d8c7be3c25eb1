// The requests in the catalogue's traces.
#pragma once

#include "analyzer/requests/endpoints.h"
#include "library/traces.h"

enum {
    TL_REQUEST_DETAILS = TL_READ_GC
};

// Fails if there are none.
bool tl_query_requests(tl_catalogue *catalogue, tl_arena *arena, const tl_requests_query *query,
                       tl_requests_result *result);
// The same for traces that were read with TL_REQUEST_DETAILS. Without requests the result is empty.
bool tl_requests_of(tl_arena *arena, const tl_trace_set *set, const tl_requests_query *query,
                    tl_requests_result *result);
// That leaves out the state of the thread pool, which this adds.
bool tl_add_pool_to_requests(tl_arena *arena, const tl_trace_set *set, tl_requests_result *result);
