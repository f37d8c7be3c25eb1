// The requests that a process served, before any address has a name. An activity that no request encloses,
// such as a worker's job, counts as a request.
#pragma once

#include "base/intern.h"

// A thread working for a request.
typedef struct {
    int64_t start, end;
    uint32_t thread_id; // 0 in the empty run that ends an unfinished request.
    uint32_t awaits;    // What the request awaited just before, in the log's `await_chains`; may be TL_NONE.
} tl_request_run;

typedef enum {
    TL_CALL_SQL,
    TL_CALL_HTTP,
    TL_CALL_ACTIVITY,
} tl_call_kind;

typedef struct {
    int64_t start, end;
    uint32_t name;  // In the log's `names`.
    uint32_t stack; // In the trace's raw stacks; may be TL_NONE.
    tl_call_kind kind;
} tl_request_call;

typedef struct {
    int64_t start, end;
    uint32_t endpoint;            // In the log's `endpoints`.
    uint32_t path;                // Where it starts in the log's `paths`.
    uint32_t runs_end, calls_end; // Its runs and calls follow those of the request before.
    uint16_t status;              // 0 when not known.
    bool is_finished;             // Otherwise `end` is the capture's.
} tl_request;

// A thread that blocked on a task.
typedef struct {
    int64_t start, end;
    uint32_t thread_id, stack;
} tl_task_wait;

typedef struct {
    TL_ARRAY(tl_request) requests; // Roughly by their ends.
    TL_ARRAY(tl_request_run) runs; // A request's are ordered by start, and may overlap.
    TL_ARRAY(tl_request_call) calls;
    TL_ARRAY(tl_task_wait) task_waits;
    tl_intern_table endpoints, names;
    tl_intern_table await_chains; // Each is the raw stacks of nested awaits, the innermost first.
    TL_ARRAY(char) paths;         // Terminated strings.
    uint64_t untracked;           // Requests without an activity id, whose ends cannot be found.
} tl_request_log;

// From `first` up to, but not including, `end`.
typedef struct {
    uint32_t first, end;
} tl_index_range;

static inline tl_index_range tl_runs_of(const tl_request_log *log, const tl_request *request) {
    return (tl_index_range){request == log->requests.items ? 0 : request[-1].runs_end, request->runs_end};
}

static inline tl_index_range tl_calls_of(const tl_request_log *log, const tl_request *request) {
    return (tl_index_range){request == log->requests.items ? 0 : request[-1].calls_end, request->calls_end};
}

// How many of the ordered runs have started by that time.
static inline size_t tl_runs_started_by(const tl_request_run *runs, size_t count, int64_t time) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (runs[middle].start <= time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
