// Builds a trace from a nettrace stream's events.
#pragma once

#include "model/trace.h"
#include "readers/nettrace/nettrace.h"

// `others` are up to TL_MOST_CONSUMERS - 1 more consumers that share the pass; it may be NULL.
// The trace lives in the arena. NULL on failure.
tl_trace *tl_read_trace(tl_arena *arena, tl_stream *stream, const tl_nettrace_readers *others);
