// Finds the heap walks among a nettrace stream's events, and tells whether each is whole.
#pragma once

#include "model/heap.h"
#include "readers/nettrace/nettrace.h"

typedef struct {
    int64_t time; // In the capture.
    int64_t objects, bytes;
    const char *loss; // NULL when it is whole.
} tl_walk;

typedef struct {
    void *context;
    bool keep_addresses;
    // Sets `heap` to an empty one for the walk that begins, or leaves it NULL to have the walk only counted.
    bool (*begin)(void *context, tl_heap **heap);
    // The heap's reported types have only their ids. Returning false stops the reading, as in a handler.
    bool (*end)(void *context, const tl_walk *walk, tl_heap *heap);
    bool (*finish)(void *context); // After the stream's last walk. May be NULL.
} tl_walk_sink;

// A consumer for one stream. It and the losses live in `arena`. False when there is no memory.
bool tl_heap_walk_consumer(tl_arena *arena, tl_walk_sink sink, tl_event_consumer *consumer);
