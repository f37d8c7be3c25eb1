// The runtime's GC events, as a tl_gc_log.
#pragma once

#include "model/gc.h"
#include "readers/nettrace/nettrace.h"
#include "readers/trace/gc_steps.h"

typedef struct tl_gc_reader tl_gc_reader;

// The reader lives in `scratch`. `capture` is the one being read. NULL on failure.
tl_gc_reader *tl_gc_reader_new(tl_arena *scratch, const tl_capture *capture);
tl_event_consumer tl_gc_consumer(tl_gc_reader *reader);
// Once the stream has ended.
bool tl_finish_gc_log(tl_gc_reader *reader, tl_arena *arena, tl_gc_log *log);

// These decode one event, and are false if it does not hold that. `width` is a pointer's.
bool tl_read_heap_history(const tl_event *event, uint32_t width, tl_gc_history *history);
bool tl_read_committed_bytes(const tl_event *event, int64_t *bytes);
