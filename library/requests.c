#include "library/requests.h"

#include "analyzer/waiting/summary.h"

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

bool tl_add_pool_to_requests(tl_arena *arena, const tl_trace_set *set, tl_requests_result *result) {
    tl_waiting waiting = {.duration = result->duration};
    if (!result->endpoints.count) return true;
    if (!tl_sum_up_waiting(arena, &set->traces, tl_symbol_finder_of(set->symbols), &waiting)) return false;
    result->is_pool_starved = waiting.pool.is_starved;
    result->pool_exhausted = waiting.pool.exhausted;
    return true;
}

// Time on a thread has a site that is not the user's only where their handler is missing from the stack.
static const tl_endpoint *find_hidden_handler(const tl_requests_result *result) {
    const size_t parts_checked = 3;
    TL_EACH(const tl_endpoint, endpoint, &result->endpoints) {
        for (size_t i = 0; i < TL_MIN(endpoint->parts.count, parts_checked); i++) {
            const tl_request_part *part = &endpoint->parts.items[i];
            if (part->kind != TL_PART_AWAIT && part->site.function && !part->site.is_own) return endpoint;
        }
    }
    return NULL;
}

static bool reports_inlining(const tl_trace_set *set) {
    TL_EACH(tl_trace *const, trace, &set->traces) {
        if ((*trace)->requests.requests.count && !(*trace)->inlining.trees.count) return false;
    }
    return true;
}

static bool has_lost_events(const tl_trace_set *set) {
    TL_EACH(tl_trace *const, trace, &set->traces) {
        if ((*trace)->capture.lost_events && !(*trace)->is_sample_file) return true;
    }
    return false;
}

bool tl_query_requests(tl_catalogue *catalogue, tl_arena *arena, const tl_requests_query *query,
                       tl_requests_result *result) {
    const tl_trace_set *set = tl_query_traces(catalogue, TL_REQUEST_DETAILS);
    if (!set || !check_contents(arena->diag, set, tl_catalogue_name(catalogue)) ||
        !tl_requests_of(arena, set, query, result) || !tl_add_pool_to_requests(arena, set, result))
        return false;
    const tl_endpoint *hidden = reports_inlining(set) ? NULL : find_hidden_handler(result);
    if (hidden) TL_WARN(arena->diag, handler_of_endpoint_inlined, hidden->name);
    if (result->unfinished && has_lost_events(set)) TL_WARN(arena->diag, request_ends_may_be_lost);
    if (!result->endpoints.count) TL_WARN(arena->diag, no_request_matches);
    return tl_ok(arena->diag);
}
