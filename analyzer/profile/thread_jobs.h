// Follows which job of the runtime each thread is in, as the events tell, while time goes forward.
#pragma once

#include "model/trace.h"

typedef struct {
    int64_t until[TL_CATEGORY_COUNT];
} tl_job_ends;

// Zero it but for the first two fields.
typedef struct {
    tl_arena *scratch;
    const tl_trace *trace;
    size_t begun;
    tl_map ends_by_thread;
    TL_ARRAY(tl_job_ends) ends;
} tl_thread_jobs;

// The innermost job, or TL_CATEGORY_NONE. Times must not go back from call to call. A failure is left in the
// diag.
tl_category tl_job_at(tl_thread_jobs *jobs, uint32_t thread_id, int64_t time);
