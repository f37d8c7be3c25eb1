// The events that describe inlining: methods' details and the inline tree of each compiled body.
#pragma once

#include "model/inlining.h"
#include "readers/nettrace/nettrace.h"

// The chunks of a tree that have come so far.
typedef struct {
    tl_byte_array bytes;
    uint32_t next_chunk;
} tl_unfinished_tree;

// Set the first three fields and zero the rest.
typedef struct {
    tl_arena *arena, *scratch;
    tl_inlining *inlining;
    tl_map unfinished_by_thread;
    TL_ARRAY(tl_unfinished_tree) unfinished;
} tl_inlining_reader;

bool tl_is_inlining_event(const tl_event_type *type);
// An event that makes no sense is passed over, which costs only inlined frames. False when there is no
// memory.
bool tl_read_inlining_event(tl_inlining_reader *reader, const tl_event *event);
