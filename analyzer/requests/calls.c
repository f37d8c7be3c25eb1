#include "analyzer/requests/calls.h"

#include "analyzer/requests/tally.h"
#include "base/saturate.h"

// The last of the request's runs to start by that time. It has no thread if there is none.
static tl_request_run run_at(const tl_request_log *log, const tl_request *request, int64_t time) {
    tl_index_range all = tl_runs_of(log, request), range = all;
    while (range.first < range.end) {
        uint32_t middle = range.first + (range.end - range.first) / 2;
        if (tl_run_of(log, request, middle).start <= time)
            range.first = middle + 1;
        else
            range.end = middle;
    }
    return range.first > all.first ? tl_run_of(log, request, range.first - 1)
                                   : (tl_request_run){.awaits = TL_NONE};
}

static uint32_t site_of_event(tl_call_tally *tally, tl_divider *divider, const tl_request_call *call) {
    tl_stack_resolver *events = &divider->awaits.events;
    const tl_resolved_stack *resolved = tl_resolve_stack(events, call->stack, call->end);
    size_t known = tally->site_by_stack.count;
    uint32_t *site = resolved ? tl_map_at(tally->arena, &tally->site_by_stack, resolved->stack) : NULL;
    if (site && tally->site_by_stack.count != known) *site = tl_own_site(events->profile, resolved->stack);
    return site ? *site : TL_NONE;
}

// A sample or a wait that falls into the call has its callers. Few of a short call's occurrences have one.
static uint32_t site_seen_during(tl_divider *divider, uint32_t thread_id, const tl_request_call *call) {
    tl_lanes *const witnesses[] = {&divider->samples, &divider->layers[TL_LAYER_TASK_WAITS],
                                   &divider->layers[TL_LAYER_OFF_CPU]};
    for (size_t i = 0; i < TL_COUNT_OF(witnesses); i++) {
        const tl_lane_span *span = tl_span_after(witnesses[i], thread_id, call->start);
        if (span && span->start < call->end && span->value != TL_NONE) return span->value;
    }
    return TL_NONE;
}

// A call that was awaited ends with none of its callers on the stack, but the await tells its line.
static uint32_t site_of_call(tl_call_tally *tally, tl_divider *divider, const tl_request *request,
                             const tl_request_call *call) {
    uint32_t site = call->stack == TL_NONE ? TL_NONE : site_of_event(tally, divider, call);
    if (site != TL_NONE) return site;
    const tl_request_log *log = &divider->trace->requests;
    tl_request_run last = run_at(log, request, call->end), first = run_at(log, request, call->start);
    if (call->stack == TL_NONE && first.end >= call->end)
        return site_seen_during(divider, first.thread_id, call);
    return tl_site_of_awaits(&divider->awaits, last.awaits, last.start);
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
