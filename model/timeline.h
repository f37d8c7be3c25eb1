// What the runtime did beside a profile's samples, on the profile's time line.
#pragma once

#include "model/gc.h"

typedef enum {
    TL_MARK_EXCEPTION, // Takes no time.
    TL_MARK_LOCK_WAIT,
    TL_MARK_COMPILATION,
    TL_MARK_THREAD_STATE,
    TL_MARK_KINDS
} tl_mark_kind;

typedef struct {
    tl_mark_kind kind;
    uint64_t thread_id;
    int64_t start, duration;
    const char *name;   // The exception's type, the compiled method or the state; NULL when there is none.
    const char *detail; // The exception's message or the code's tier; may be NULL.
} tl_mark;

// A request, or a call inside the one before. Requests in one row do not overlap.
typedef struct {
    int64_t start, duration;
    uint32_t row, status;
    const char *name, *path; // A call has no path.
} tl_request_mark;

// One capture's. Times are since its start.
typedef struct {
    uint32_t process_id;
    const char *command_line;
    int64_t start; // On the profile's time line.
    TL_ARRAY(tl_mark) marks;
    TL_ARRAY(tl_request_mark) requests;
    tl_gc_log gc;
} tl_timeline;

typedef TL_ARRAY(tl_timeline) tl_timeline_array;
