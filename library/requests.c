#include "library/requests.h"

bool tl_requests_of(tl_arena *arena, const tl_trace_set *set, const tl_requests_query *query,
                    tl_requests_result *result) {
    return tl_summarize_requests(arena, &set->traces, tl_symbol_finder_of(set->symbols), query, result);
}

static bool check_contents(tl_diag *diag, const tl_trace_set *set, const char *name) {
    uint64_t requests = 0, runs = 0, untracked = 0;
    TL_EACH(tl_trace *const, trace, &set->traces) {
        requests += (*trace)->requests.requests.count;
        runs += (*trace)->requests.runs.count;
        untracked += (*trace)->requests.untracked;
    }
    if (!requests)
        return untracked ? TL_FAIL(diag, only_untracked_requests, name) : TL_FAIL(diag, no_requests, name);
    if (untracked) TL_WARN(diag, untracked_requests, untracked, name);
    if (!runs) TL_WARN(diag, requests_undivided, name);
    return tl_ok(diag);
}

bool tl_query_requests(tl_catalogue *catalogue, tl_arena *arena, const tl_requests_query *query,
                       tl_requests_result *result) {
    const tl_trace_set *set = tl_query_traces(catalogue, TL_REQUEST_DETAILS);
    if (!set || !check_contents(arena->diag, set, tl_catalogue_name(catalogue)) ||
        !tl_requests_of(arena, set, query, result))
        return false;
    if (!result->endpoints.count) TL_WARN(arena->diag, no_request_matches);
    return tl_ok(arena->diag);
}
