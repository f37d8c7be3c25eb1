// The runtime's GC events, as a tl_gc_log.
#pragma once

#include "model/gc.h"
#include "readers/nettrace/nettrace.h"

typedef struct tl_gc_reader tl_gc_reader;

// The reader lives in `scratch`. `capture` is the one being read. NULL on failure.
tl_gc_reader *tl_gc_reader_new(tl_arena *scratch, const tl_capture *capture);
tl_event_consumer tl_gc_consumer(tl_gc_reader *reader);
// Once the stream has ended.
bool tl_finish_gc_log(tl_gc_reader *reader, tl_arena *arena, tl_gc_log *log);
