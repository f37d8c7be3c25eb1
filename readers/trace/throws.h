// Follows throws and catches, to find the exception that nothing caught.
#pragma once

#include "base/intern.h"
#include "readers/nettrace/nettrace.h"

typedef struct {
    int64_t time;
    uint64_t thread_id;
    uint32_t stack;
    uint32_t type, message; // In the log's `texts`.
    uint32_t previous;      // The thread's throw before it; may be TL_NONE.
    bool is_caught;
} tl_throw;

// Zero all but the arena.
typedef struct {
    tl_arena *arena;
    TL_ARRAY(tl_throw) throws; // In time order for each thread.
    tl_intern_table texts;     // In UTF-16.
    tl_map last_by_thread;
} tl_throw_log;

tl_event_consumer tl_throw_consumer(tl_throw_log *log);
// NULL when there is no memory.
const char *tl_throw_text(tl_arena *arena, const tl_throw_log *log, uint32_t text);
