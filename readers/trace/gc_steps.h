// GC events, decoded. They come from several threads, so they make sense only once they are in time order.
#pragma once

#include "model/gc.h"

typedef enum {
    TL_GC_STEP_SUSPEND,
    TL_GC_STEP_SUSPEND_FOR_BACKGROUND,
    TL_GC_STEP_RESTART,
    TL_GC_STEP_REQUEST, // A thread sets off a collection.
    TL_GC_STEP_START,
    TL_GC_STEP_COMMITTED, // Follows a start, from .NET 8 on, and comes again before the end.
    TL_GC_STEP_END,
    TL_GC_STEP_TOTALS,  // Follows an end, for the whole heap.
    TL_GC_STEP_HISTORY, // Near an end, for each of the server GC's heaps.
} tl_gc_step_kind;

typedef struct {
    int64_t area_bytes[TL_HEAP_AREAS], promoted;
} tl_gc_totals;

typedef struct {
    int64_t bytes_before, free_after;
    int64_t objects_before[TL_HEAP_AREAS], objects_after[TL_HEAP_AREAS]; // In bytes, without the gaps.
} tl_gc_history;

typedef struct {
    int64_t time;
    uint64_t thread_id;
    uint32_t position; // In the stream.
    tl_gc_step_kind kind;
    union {
        struct {
            uint32_t number, generation, reason;
            tl_gc_kind kind;
        } collection;
        uint32_t requester_stack;
        int64_t committed_bytes;
        tl_gc_totals totals;
        tl_gc_history history;
    };
} tl_gc_step;

typedef TL_ARRAY(tl_gc_step) tl_gc_step_array;

typedef struct {
    int64_t time, bytes;
} tl_allocated;

typedef TL_ARRAY(tl_allocated) tl_allocated_array;

// Sorts both arrays, and fills the log. Without allocation events, the heap's sizes stand in for them.
bool tl_replay_gc_steps(tl_arena *arena, tl_gc_step_array *steps, tl_allocated_array *allocations,
                        tl_gc_log *log);
