// Builds a trace from a nettrace stream's events.
#pragma once

#include "model/trace.h"
#include "readers/nettrace/nettrace.h"

// `details` are TL_READ_ bits.
// `others` are up to TL_MOST_CONSUMERS - 3 more consumers that share the pass, and the process to read; it
// may be NULL. The trace lives in the arena. NULL on failure.
tl_trace *tl_read_trace(tl_arena *arena, tl_stream *stream, unsigned details,
                        const tl_nettrace_readers *others);
