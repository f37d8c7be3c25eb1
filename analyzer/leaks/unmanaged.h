// How much of a process's memory lies outside its managed heap, and whether that grows.
#pragma once

#include "model/heap.h"
#include "model/process_memory.h"

// The start of a collection.
typedef struct {
    int64_t clock_ns;
    tl_heap_space space; // If it is not known, the moment is passed over.
    bool is_snapshot;
} tl_heap_moment;

// The moments are in time order. The result has a point for each.
bool tl_measure_process_memory(tl_arena *arena, const tl_process_samples *samples,
                               const tl_heap_moment *moments, size_t count, tl_process_memory *memory);
