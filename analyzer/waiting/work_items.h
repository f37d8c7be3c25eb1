// The time that work items spent in the thread pool's queue.
#pragma once

#include "model/trace.h"

typedef struct {
    int64_t enqueued, dequeued;
    uint32_t id; // One object may be queued again and again.
    uint32_t enqueuer, worker;
} tl_work_item;

typedef TL_ARRAY(tl_work_item) tl_work_items;

// Those of which the trace has both events, in no order.
bool tl_list_work_items(tl_arena *arena, const tl_trace *trace, tl_work_items *items);
