#include "analyzer/requests/queueing.h"

#include "base/saturate.h"
#include "base/units.h"

enum {
    // Kestrel's bytes pass through a work item for the sockets' events, one for its I/O queue, and one for
    // the connection, in which the request starts.
    MOST_HANDOVERS = 3,
    LONGEST_START = 10 * TL_NS_PER_MS, // From the last event of the queue to the request that it led to.
};

static int compare_turns(const void *left, const void *right) {
    const tl_work_item *a = left, *b = right;
    if (a->worker != b->worker) return TL_COMPARE(a->worker, b->worker);
    return a->dequeued != b->dequeued ? TL_COMPARE(a->dequeued, b->dequeued) : TL_COMPARE(a->id, b->id);
}

static bool list_turns(tl_arena *scratch, tl_queueing *queueing) {
    TL_SORT(&queueing->items, compare_turns);
    tl_time_span *watched = &queueing->watched;
    TL_EACH(const tl_work_item, item, &queueing->items) {
        *watched = (tl_time_span){TL_MIN(watched->start, item->enqueued),
                                  TL_MAX(watched->end, tl_add_saturating(item->dequeued, LONGEST_START))};
        bool is_last = item == &TL_LAST(&queueing->items) || item[1].worker != item->worker;
        tl_lane_span turn = {item->dequeued, is_last ? INT64_MAX : item[1].dequeued, item->worker,
                             .value = (uint32_t)(item - queueing->items.items)};
        if (!TL_PUSH(scratch, &queueing->turns.spans, turn)) return false;
    }
    return tl_finish_lanes(scratch, &queueing->turns);
}

// TL_NONE if the thread is no worker, or its item was queued before the recording.
static uint32_t item_at(tl_queueing *queueing, uint32_t thread_id, int64_t time) {
    const tl_lane_span *turn = tl_span_after(&queueing->turns, thread_id, time);
    return turn && turn->start <= time ? turn->value : TL_NONE;
}

static void note_runs(tl_queueing *queueing, const tl_request *request) {
    tl_index_range runs = tl_runs_of(queueing->log, request);
    for (uint32_t i = runs.first; i < runs.end; i++) {
        tl_request_run run = tl_run_of(queueing->log, request, i);
        uint32_t item = item_at(queueing, run.thread_id, run.start);
        if (item != TL_NONE) queueing->first_runs[item] = TL_MIN(queueing->first_runs[item], run.start);
    }
}

bool tl_queueing_begin(tl_arena *scratch, const tl_trace *trace, tl_queueing *queueing) {
    *queueing = (tl_queueing){&trace->requests, .watched = {INT64_MAX, INT64_MIN}};
    if (!tl_list_work_items(scratch, trace, &queueing->items) || !list_turns(scratch, queueing) ||
        !(queueing->first_runs = TL_NEW(scratch, int64_t, queueing->items.count)))
        return false;
    for (size_t i = 0; i < queueing->items.count; i++) queueing->first_runs[i] = INT64_MAX;
    TL_EACH(const tl_request, request, &trace->requests.requests) {
        if (request->start <= queueing->watched.end) note_runs(queueing, request);
    }
    return true;
}

// It follows the items back, each to the one that queued it. One that had already worked for a request was
// not queued for this one, and neither was one that queued itself again.
int64_t tl_time_queued(tl_queueing *queueing, const tl_request *request) {
    const tl_request_log *log = queueing->log;
    tl_index_range runs = tl_runs_of(log, request);
    if (request->start < queueing->watched.start || request->start > queueing->watched.end ||
        runs.first == runs.end || !log->paths.items[request->path])
        return -1;
    tl_request_run first = tl_run_of(log, request, runs.first);
    const tl_work_item *next = NULL;
    int64_t queued = 0;
    for (unsigned handovers = 0; handovers < MOST_HANDOVERS; handovers++) {
        int64_t time = next ? next->enqueued : first.start;
        uint32_t index = item_at(queueing, next ? next->enqueuer : first.thread_id, time);
        if (index == TL_NONE || queueing->first_runs[index] < time) break;
        const tl_work_item *item = &queueing->items.items[index];
        if (next && next->id == item->id) break;
        queued = tl_add_saturating(queued, time - item->enqueued);
        next = item;
    }
    return queued;
}
