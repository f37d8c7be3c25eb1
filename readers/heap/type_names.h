// What captures say about types and modules. The runtime may name a type only once in a process's life, and
// modules only at a capture's end, so names are gathered from every capture before any graph gets them.
#pragma once

#include "base/intern.h"
#include "model/heap.h"
#include "readers/nettrace/nettrace.h"

// Every snapshot of a process repeats most types, so captures share one copy. Set `arena`.
typedef struct {
    tl_arena *arena;
    tl_intern_table descriptions;
} tl_shared_names;

// One capture's. Set `arena` and `shared`.
typedef struct {
    tl_arena *arena;
    tl_shared_names *shared;
    const tl_capture *reading; // The reader's, until the stream ends.
    tl_capture capture;
    // In the shared `descriptions`. Once the stream has ended they are sorted by the type's id.
    tl_u32_array types;
    tl_map types_by_id; // Until then.
    tl_module_array modules;
    const char *command_line; // NULL when not known.
} tl_type_names;

typedef TL_ARRAY(tl_type_names *) tl_type_names_array;

tl_event_consumer tl_type_names_consumer(tl_type_names *names);

// Whether the capture needs no other to describe the heap's types.
bool tl_names_every_type(const tl_type_names *own, const tl_heap *heap);
// Completes the heap's reported types from `own`, or else from other captures of its process.
bool tl_describe_heap_types(tl_heap *heap, const tl_type_names *own, const tl_type_names_array *all);
