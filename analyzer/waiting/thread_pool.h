// The thread pool's size, whether blocked workers starved it, and how long work was queued.
#pragma once

#include "analyzer/waiting/spans.h"
#include "model/waiting.h"

// Fills all but the cause. False when there is no memory.
bool tl_assess_thread_pool(tl_arena *scratch, const tl_trace *trace, const tl_thread_spans *spans,
                           tl_thread_pool *pool);
