// Finds the heap walks among a nettrace stream's events, and tells whether each is whole.
#pragma once

#include "model/heap.h"
#include "readers/nettrace/nettrace.h"

typedef struct {
    int64_t time, end; // In the capture.
    int64_t objects, bytes;
    const char *loss; // NULL when it is whole.
} tl_walk;

// The runtime walks the heap after every collection while a session asks for walks, not only after the one
// that the session sets off.
typedef enum {
    TL_WALK_ASKED_FOR, // Or not known.
    TL_WALK_AFTER_FULL_COLLECTION,
    TL_WALK_AFTER_PARTIAL_COLLECTION, // It has the garbage of the older generations in it.
} tl_walk_cause;

// What one event says about the room that the heap takes.
typedef struct {
    int64_t time;
    tl_heap_space space;
} tl_space_report;

// With server GC a collection's start may come after its walk, so causes are known only at the stream's end.
typedef struct {
    tl_i64_array starts;               // Each is a time, with the cause in its lowest bits.
    TL_ARRAY(tl_space_report) reports; // In time order.
} tl_walk_causes;

tl_walk_cause tl_cause_of_walk(const tl_walk_causes *causes, int64_t time);
// As the collection before the walk at that time reported it.
tl_heap_space tl_space_at_walk(const tl_walk_causes *causes, int64_t time);

typedef struct {
    void *context;
    bool keep_addresses;
    // Sets `heap` to an empty one for the walk that begins, or leaves it NULL to have the walk only counted.
    bool (*begin)(void *context, tl_heap **heap);
    // The heap's reported types have only their ids. Returning false stops the reading, as in a handler.
    bool (*end)(void *context, const tl_walk *walk, tl_heap *heap);
    // After the stream's last walk. May be NULL.
    bool (*finish)(void *context, const tl_walk_causes *causes);
} tl_walk_sink;

// A consumer for one stream. It and the losses live in `arena`. False when there is no memory.
bool tl_heap_walk_consumer(tl_arena *arena, tl_walk_sink sink, tl_event_consumer *consumer);
