// The requests that a process served, before any address has a name. An activity that no request encloses,
// such as a worker's job, counts as a request.
#pragma once

#include "base/intern.h"

enum {
    TL_LONGEST_AWAIT_CHAIN = 32
};

// A thread working for a request.
typedef struct {
    int64_t start, end;
    uint32_t thread_id; // 0 in the empty run that ends an unfinished request.
    uint32_t awaits;    // What the request awaited just before, in the log's `await_chains`; may be TL_NONE.
} tl_request_run;

// A run as the log keeps it. Its times count from the start of its request, in that request's unit.
typedef struct {
    uint32_t start, end, thread_id;
    uint32_t awaits; // Where the log's events had no stacks, see `await_tasks`.
} tl_packed_run;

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
    uint8_t unit_bits;            // Its runs count in nanoseconds shifted by this. 0 up to four seconds.
} tl_request;

// A thread that blocked on a task.
typedef struct {
    int64_t start, end;
    uint32_t thread_id, stack, task;
} tl_task_wait;

// Where a task was waited for. The waiter is the task of the method that awaits it, or a thread that blocks.
typedef struct {
    uint32_t task, waiter, stack;
} tl_task_site;

typedef TL_ARRAY(tl_task_site) tl_task_sites; // Ordered by task.

static const uint32_t TL_LISTED_AWAITS = UINT32_C(1) << 31;

typedef struct {
    TL_ARRAY(tl_request) requests; // Roughly by their ends.
    TL_ARRAY(tl_packed_run) runs;  // A request's are ordered by start, and may overlap.
    TL_ARRAY(tl_request_call) calls;
    TL_ARRAY(tl_task_wait) task_waits;
    tl_intern_table endpoints, names;
    tl_intern_table await_chains; // Each is the raw stacks of nested awaits, the innermost first.
    TL_ARRAY(char) paths;         // Terminated strings.
    uint64_t untracked;           // Requests without an activity id, whose ends cannot be found.

    // A recording may have the events in one capture, and the stacks of their waits in another. In the log of
    // the first, a run's `awaits` is the task of the innermost await, and the others follow from who awaits
    // whose task. Where they do not, it is TL_LISTED_AWAITS plus an index in `await_tasks`.
    bool lacks_stacks;
    tl_intern_table await_tasks;               // Each is pairs of a task and its waiter, the innermost first.
    tl_task_sites await_sites, blocking_sites; // In the log of the second.
    const uint32_t *chain_by_run;              // Once the two are joined.
    int64_t clock_shift;                       // What has been added to its times for that.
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

// `index` is in the log's `runs`.
static inline tl_request_run tl_run_of(const tl_request_log *log, const tl_request *request, uint32_t index) {
    const tl_packed_run *run = &log->runs.items[index];
    uint64_t length = (uint64_t)(request->end - request->start);
    uint32_t awaits = log->chain_by_run   ? log->chain_by_run[index]
                      : log->lacks_stacks ? TL_NONE
                                          : run->awaits;
    return (tl_request_run){
        request->start + (int64_t)TL_MIN((uint64_t)run->start << request->unit_bits, length),
        request->start + (int64_t)TL_MIN((uint64_t)run->end << request->unit_bits, length), run->thread_id,
        awaits};
}
