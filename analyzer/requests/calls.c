#include "analyzer/requests/calls.h"

#include "analyzer/requests/tally.h"
#include "base/saturate.h"

// The last of the request's runs to start by that time; NULL if there is none.
static const tl_request_run *run_at(const tl_request_log *log, const tl_request *request, int64_t time) {
    tl_index_range runs = tl_runs_of(log, request);
    if (runs.first == runs.end) return NULL;
    size_t started = tl_runs_started_by(log->runs.items + runs.first, runs.end - runs.first, time);
    return started ? &log->runs.items[runs.first + started - 1] : NULL;
}

// A call that was awaited ends with none of its callers on the stack, but the await tells its line.
static uint32_t site_of_call(tl_call_tally *tally, tl_divider *divider, const tl_request *request,
                             const tl_request_call *call) {
    tl_stack_resolver *events = &divider->awaits.events;
    const tl_resolved_stack *resolved = tl_resolve_stack(events, call->stack, call->end);
    size_t known = tally->site_by_stack.count;
    uint32_t *site = resolved ? tl_map_at(tally->arena, &tally->site_by_stack, resolved->stack) : NULL;
    if (!site) return TL_NONE;
    if (tally->site_by_stack.count != known) *site = tl_own_site(events->profile, resolved->stack);
    const tl_request_run *run =
        *site == TL_NONE ? run_at(&divider->trace->requests, request, call->end) : NULL;
    return run ? tl_site_of_awaits(&divider->awaits, run->awaits, run->start) : *site;
}

// This finds the site of most of the calls, if there is one.
static void vote(tl_call_row *row, uint32_t site) {
    if (site == TL_NONE) return;
    if (!row->votes) row->site = site;
    row->votes = row->site == site ? row->votes + 1 : row->votes - 1;
}

bool tl_tally_calls(tl_call_tally *tally, tl_divider *divider, const tl_request *request) {
    const tl_request_log *log = &divider->trace->requests;
    tl_index_range calls = tl_calls_of(log, request);
    for (uint32_t i = calls.first; i < calls.end; i++) {
        const tl_request_call *call = &log->calls.items[i];
        uint32_t name =
            tl_intern_string(tally->arena, &tally->names, tl_interned_string(&log->names, call->name));
        if (name == TL_NONE ||
            (name == tally->rows.count &&
             !TL_PUSH(tally->arena, &tally->rows, (tl_call_row){call->kind, .site = TL_NONE})))
            return false;
        tl_call_row *row = &tally->rows.items[name];
        row->count++;
        row->time = tl_add_saturating(row->time, call->end - call->start);
        vote(row, site_of_call(tally, divider, request, call));
    }
    return tl_ok(tally->arena->diag);
}

static int compare_calls(const void *left, const void *right) {
    const tl_endpoint_call *a = left, *b = right;
    return a->per_request != b->per_request ? TL_COMPARE(b->per_request, a->per_request)
                                            : strcmp(a->name, b->name);
}

bool tl_list_calls(tl_arena *arena, const tl_profile *profile, const tl_call_tally *tally, size_t requests,
                   tl_endpoint *endpoint) {
    for (uint32_t name = 0; name < tally->rows.count; name++) {
        const tl_call_row *row = &tally->rows.items[name];
        tl_endpoint_call call = {row->kind, tl_copy_string(arena, tl_interned_string(&tally->names, name)),
                                 tl_describe_site(profile, row->site), (double)row->count / (double)requests,
                                 row->time / (int64_t)requests};
        if (!call.name || !TL_PUSH(arena, &endpoint->calls, call)) return false;
    }
    TL_SORT(&endpoint->calls, compare_calls);
    return true;
}
