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
} tl_walk_sink;

// Reads the stream. `other` (may be zeroed) sees its events too. The capture and the losses live in `arena`.
bool tl_read_heap_walks(tl_arena *arena, tl_stream *stream, const tl_walk_sink *sink, tl_event_consumer other,
                        tl_capture *capture);
