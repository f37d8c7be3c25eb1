// How long a request waited in the thread pool's queue before it started.
#pragma once

#include "analyzer/requests/lanes.h"
#include "analyzer/waiting/work_items.h"

typedef struct {
    const tl_request_log *log;
    tl_work_items items;
    tl_lanes turns;      // A worker's time from one item to its next. A span's value is the item.
    int64_t *first_runs; // When each item first worked for a request; INT64_MAX if it never did.
    tl_time_span watched;
} tl_queueing;

bool tl_queueing_begin(tl_arena *scratch, const tl_trace *trace, tl_queueing *queueing);
// -1 if the queue was not watched then, or if it is no HTTP request.
int64_t tl_time_queued(tl_queueing *queueing, const tl_request *request);
