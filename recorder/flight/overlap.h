// A session that replaces another runs beside it for a moment, so both get that moment's events.
// Times are the runtime's ticks, and blocks are the contents of event blocks.
#pragma once

#include "base/cursor.h"
#include "base/map.h"

typedef struct {
    uint64_t time, payload_hash;
    bool is_passed; // The new session has had a later event of that thread.
} tl_last_event;

// Each thread's last event in the old session. Zero all but the arena, in whose diag a failure sticks.
typedef struct {
    tl_arena arena;
    tl_map event_by_thread;
    TL_ARRAY(tl_last_event) events;
    uint64_t end;
} tl_overlap;

void tl_note_last_events(tl_overlap *overlap, tl_bytes old_block);
// The block itself, or a copy without the events that the old session had.
tl_bytes tl_without_overlap(tl_overlap *overlap, tl_bytes new_block);
