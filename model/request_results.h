// Where the time of requests went. Times are in nanoseconds.
#pragma once

#include "model/requests.h"

typedef enum {
    TL_PART_CPU,
    TL_PART_AWAIT,
    TL_PART_BLOCKED,
    TL_PART_LOCK,
    TL_PART_GC,
    TL_PART_READY, // Waiting for a core.
    TL_PART_OTHER,
    TL_PART_KINDS
} tl_part_kind;

// A line of the user's where there is one, or else the function that waited.
typedef struct {
    const char *function, *display; // NULL when not known.
    const char *file;               // NULL when not known.
    uint32_t line;
    bool is_own;
} tl_request_site;

typedef struct {
    tl_part_kind kind;
    tl_request_site site;
    int64_t time;  // Per request.
    int64_t start; // In a timeline: since the start of the request.
    int64_t usual; // In a difference: the time in a median request.
} tl_request_part;

typedef TL_ARRAY(tl_request_part) tl_request_part_array;

typedef struct {
    tl_call_kind kind;
    const char *name;
    tl_request_site site; // Of one of the calls.
    double per_request;
    int64_t time; // Per request. It overlaps the parts.
} tl_endpoint_call;

typedef struct {
    uint32_t status;
    uint64_t count;
} tl_status_count;

typedef struct {
    const char *name;    // "GET /orders/{id}"
    uint64_t count;      // Of finished requests. All that follows is about those, unless there are none.
    uint64_t unfinished; // Still running at the end of the recording.
    int64_t median, p99, longest, total;
    // With the time in the thread pool's queue before they started, for those of which that is known.
    struct {
        uint64_t count;
        int64_t mean_wait, median, p99;
    } with_queue;
    TL_ARRAY(tl_status_count) statuses; // By status.
    tl_request_part_array parts;        // The largest first. They add up to the mean time.
    TL_ARRAY(tl_endpoint_call) calls;   // The most frequent first.
    tl_request_part_array differences;  // What the slowest twentieth spend more on, the largest first.
} tl_endpoint;

typedef struct {
    const char *endpoint, *path; // The path is empty for an activity.
    uint32_t status;             // 0 when not known.
    bool is_finished;
    int64_t start, duration; // The start is since that of its capture.
    tl_request_part_array parts, timeline;
} tl_slow_request;

typedef struct {
    uint64_t count, unfinished;
    int64_t duration;                  // Of the captures.
    TL_ARRAY(tl_endpoint) endpoints;   // The largest total time first.
    TL_ARRAY(tl_slow_request) slowest; // The slowest first.
    int64_t pool_exhausted;
    bool is_pool_starved;
} tl_requests_result;

// As scripts see it.
static inline const char *tl_part_kind_name(tl_part_kind kind) {
    static const char *const names[TL_PART_KINDS] = {"cpu", "await", "blocked", "lock",
                                                     "gc",  "ready", "other"};
    return names[kind];
}
