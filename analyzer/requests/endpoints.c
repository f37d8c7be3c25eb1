#include "analyzer/requests/endpoints.h"

#include "analyzer/pattern.h"
#include "analyzer/requests/calls.h"
#include "analyzer/requests/queueing.h"
#include "analyzer/requests/tally.h"
#include "base/saturate.h"
#include "model/time_range.h"

enum {
    SLOW_DIVISOR = 20, // The slow requests are the slowest twentieth, and as many in the middle are usual.
    FEWEST_COMPARED = 10
};

typedef struct {
    int64_t duration;
    uint32_t trace, request;
} listed_request;

typedef TL_ARRAY(listed_request) request_list;

typedef struct {
    request_list finished, unfinished;
    bool is_kept;
} request_group;

typedef struct {
    tl_arena *arena, *scratch;
    const tl_requests_query *query;
    tl_pattern *pattern;
    tl_profile profile;
    TL_ARRAY(tl_divider *) dividers;
    TL_ARRAY(tl_queueing) queues; // For each divider.
    tl_intern_table names;
    TL_ARRAY(request_group) groups; // By name.
    request_list slowest;
    tl_requests_result *result;
} summarizer;

static const tl_request *request_of(const summarizer *self, const listed_request *listed) {
    return &self->dividers.items[listed->trace]->trace->requests.requests.items[listed->request];
}

static uint32_t find_group(summarizer *self, const char *name) {
    uint32_t group = tl_intern_string(self->arena, &self->names, name);
    if (group != self->groups.count) return group;
    request_group added = {.is_kept = !self->pattern || tl_pattern_matches(self->pattern, name)};
    return TL_PUSH(self->scratch, &self->groups, added) ? group : TL_NONE;
}

static bool group_requests(summarizer *self, const tl_trace *trace) {
    const tl_request_log *log = &trace->requests;
    int64_t from = tl_from_start(self->query->from, trace->capture.duration_ns),
            to = tl_from_start(self->query->to, trace->capture.duration_ns);
    int64_t covered = TL_MIN(to, trace->capture.duration_ns) - TL_MIN(from, trace->capture.duration_ns);
    self->result->duration = tl_add_saturating(self->result->duration, TL_MAX(covered, 0));
    uint32_t *groups = tl_new_indices(self->scratch, log->endpoints.entries.count);
    for (uint32_t i = 0; groups && i < log->endpoints.entries.count; i++)
        if ((groups[i] = find_group(self, tl_interned_string(&log->endpoints, i))) == TL_NONE) return false;
    for (uint32_t i = 0; groups && i < log->requests.count; i++) {
        const tl_request *request = &log->requests.items[i];
        request_group *group = &self->groups.items[groups[request->endpoint]];
        if (!group->is_kept || TL_MAX(request->start, 0) < from || request->start >= to) continue;
        request_list *list = request->is_finished ? &group->finished : &group->unfinished;
        listed_request listed = {request->end - request->start, (uint32_t)self->dividers.count - 1, i};
        if (!TL_PUSH(self->scratch, list, listed)) return false;
    }
    return groups != NULL;
}

static bool add_trace(summarizer *self, const tl_trace_array *traces, size_t index,
                      tl_symbol_finder symbols) {
    const tl_trace *trace = traces->items[index];
    size_t first_sample = self->profile.all_samples.count;
    tl_build_options build = {.symbols = symbols, .ignores_requests = true};
    tl_divider *divider = TL_NEW(self->scratch, tl_divider, 1);
    return divider &&
           (!tl_trace_is_part(traces, index, TL_METRIC_CPU) ||
            tl_profile_add_trace(&self->profile, trace, &build, &(tl_profile_quality){0})) &&
           tl_divider_begin(self->scratch, trace, &self->profile, first_sample, symbols, divider) &&
           TL_PUSH(self->scratch, &self->dividers, divider) &&
           TL_PUSH(self->scratch, &self->queues, (tl_queueing){0}) &&
           tl_queueing_begin(self->scratch, trace, &TL_LAST(&self->queues)) && group_requests(self, trace);
}

static int compare_requests(const void *left, const void *right) {
    const listed_request *a = left, *b = right;
    if (a->duration != b->duration) return TL_COMPARE(b->duration, a->duration);
    return TL_COMPARE(tl_pair(a->trace, a->request), tl_pair(b->trace, b->request));
}

static bool tally_requests(summarizer *self, const listed_request *first, size_t count, tl_tally *tally) {
    *tally = (tl_tally){.arena = self->scratch};
    for (const listed_request *listed = first; listed < first + count; listed++)
        if (!tl_tally_request(tally, self->dividers.items[listed->trace], request_of(self, listed)))
            return false;
    return tl_finish_tally(tally);
}

static bool count_status(tl_arena *arena, tl_endpoint *endpoint, uint32_t status) {
    TL_EACH(tl_status_count, known, &endpoint->statuses) {
        if (known->status == status) return ++known->count;
    }
    return TL_PUSH(arena, &endpoint->statuses, (tl_status_count){status, 1});
}

static int compare_statuses(const void *a, const void *b) {
    return TL_COMPARE(((const tl_status_count *)a)->status, ((const tl_status_count *)b)->status);
}

// The requests are still in the order of the logs, in which they are quickest to divide.
static bool add_up(summarizer *self, const request_list *list, tl_endpoint *endpoint) {
    tl_call_tally calls = {.arena = self->scratch};
    TL_EACH(const listed_request, listed, list) {
        const tl_request *request = request_of(self, listed);
        endpoint->total = tl_add_saturating(endpoint->total, listed->duration);
        if ((request->status && !count_status(self->arena, endpoint, request->status)) ||
            !tl_tally_calls(&calls, self->dividers.items[listed->trace], request))
            return false;
    }
    TL_SORT(&endpoint->statuses, compare_statuses);
    tl_tally parts;
    return tally_requests(self, list->items, list->count, &parts) &&
           tl_list_parts(self->arena, &self->profile, &parts, &endpoint->parts) &&
           tl_list_calls(self->arena, &self->profile, &calls, list->count, endpoint);
}

// By nearest rank, in a list that starts with the slowest.
static int64_t percentile(const request_list *list, size_t percent) {
    return list->items[list->count - (list->count * percent + 99) / 100].duration;
}

static bool add_queueing(summarizer *self, const request_list *finished, tl_endpoint *endpoint) {
    request_list longer = {0};
    int64_t waited = 0;
    TL_EACH(const listed_request, listed, finished) {
        int64_t queued = tl_time_queued(&self->queues.items[listed->trace], request_of(self, listed));
        if (queued < 0) continue;
        waited = tl_add_saturating(waited, queued);
        if (!TL_PUSH(self->scratch, &longer, *listed)) return false;
        TL_LAST(&longer).duration = tl_add_saturating(listed->duration, queued);
    }
    if (!(endpoint->with_queue.count = longer.count)) return true;
    TL_SORT(&longer, compare_requests);
    endpoint->with_queue.mean_wait = waited / (int64_t)longer.count;
    endpoint->with_queue.median = percentile(&longer, 50);
    endpoint->with_queue.p99 = percentile(&longer, 99);
    TL_RELEASE(self->scratch, &longer);
    return true;
}

static bool compare_slow_with_usual(summarizer *self, const request_list *list, tl_endpoint *endpoint) {
    if (list->count < FEWEST_COMPARED) return true;
    size_t count = TL_MAX(list->count / SLOW_DIVISOR, 1);
    tl_tally slow, usual;
    return tally_requests(self, list->items, count, &slow) &&
           tally_requests(self, list->items + (list->count - count) / 2, count, &usual) &&
           tl_list_differences(self->arena, &self->profile, &slow, &usual, &endpoint->differences);
}

static bool rank(summarizer *self, request_list *list) {
    TL_SORT(list, compare_requests);
    for (size_t i = 0; i < TL_MIN(list->count, self->query->slowest); i++)
        if (!TL_PUSH(self->scratch, &self->slowest, list->items[i])) return false;
    return true;
}

static bool add_endpoint(summarizer *self, uint32_t name) {
    request_group *group = &self->groups.items[name];
    request_list *list = group->finished.count ? &group->finished : &group->unfinished;
    if (!list->count) return true;
    tl_endpoint endpoint = {tl_interned_string(&self->names, name), group->finished.count,
                            .unfinished = group->unfinished.count};
    if (!add_up(self, list, &endpoint) || !add_queueing(self, &group->finished, &endpoint) ||
        !rank(self, &group->finished) || !rank(self, &group->unfinished))
        return false;
    endpoint.median = percentile(list, 50);
    endpoint.p99 = percentile(list, 99);
    endpoint.longest = list->items[0].duration;
    self->result->count += endpoint.count;
    self->result->unfinished += endpoint.unfinished;
    return compare_slow_with_usual(self, list, &endpoint) &&
           TL_PUSH(self->arena, &self->result->endpoints, endpoint);
}

static bool add_slow_request(summarizer *self, const listed_request *listed) {
    tl_divider *divider = self->dividers.items[listed->trace];
    const tl_request_log *log = &divider->trace->requests;
    const tl_request *request = request_of(self, listed);
    tl_slow_request slow = {
        tl_copy_string(self->arena, tl_interned_string(&log->endpoints, request->endpoint)),
        tl_copy_string(self->arena, log->paths.items + request->path),
        request->status,
        request->is_finished,
        request->start,
        .duration = listed->duration};
    tl_tally parts;
    return slow.endpoint && slow.path && tally_requests(self, listed, 1, &parts) &&
           tl_list_parts(self->arena, &self->profile, &parts, &slow.parts) &&
           tl_list_steps(self->arena, divider, request, &slow.timeline) &&
           TL_PUSH(self->arena, &self->result->slowest, slow);
}

static int compare_endpoints(const void *left, const void *right) {
    const tl_endpoint *a = left, *b = right;
    return a->total != b->total ? TL_COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

static bool summarize(summarizer *self, const tl_trace_array *traces, tl_symbol_finder symbols) {
    for (size_t i = 0; i < traces->count; i++)
        if (traces->items[i]->requests.requests.count && !add_trace(self, traces, i, symbols)) return false;
    for (uint32_t name = 0; name < self->groups.count; name++)
        if (!add_endpoint(self, name)) return false;
    TL_SORT(&self->result->endpoints, compare_endpoints);
    TL_SORT(&self->slowest, compare_requests);
    for (size_t i = 0; i < TL_MIN(self->slowest.count, self->query->slowest); i++)
        if (!add_slow_request(self, &self->slowest.items[i])) return false;
    return tl_ok(self->arena->diag);
}

bool tl_summarize_requests(tl_arena *arena, const tl_trace_array *traces, tl_symbol_finder symbols,
                           const tl_requests_query *query, tl_requests_result *result) {
    *result = (tl_requests_result){0};
    tl_arena scratch = tl_arena_new(arena->diag);
    summarizer self = {arena, &scratch, query, .profile = tl_profile_new(arena, TL_METRIC_CPU),
                       .result = result};
    bool ok = (!query->endpoint || (self.pattern = tl_pattern_new(&scratch, "endpoint", query->endpoint))) &&
              summarize(&self, traces, symbols);
    tl_pattern_free(self.pattern);
    tl_arena_free(&scratch);
    return ok;
}
