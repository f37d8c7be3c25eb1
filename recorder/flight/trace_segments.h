// Cuts a runtime's stream into segments, between two of its blocks. So each event is in exactly one. A
// segment opens with the header, the metadata and the stacks that its events refer to, and is a whole
// nettrace file. The session feeds it from its own thread. Times are on the monotonic clock.
#pragma once

#include "readers/nettrace/nettrace.h"

typedef struct tl_trace_segments tl_trace_segments;

// NULL on failure. The folder's path must outlive it.
tl_trace_segments *tl_new_trace_segments(tl_diag *diag, const char *folder, uint64_t number);
tl_block_tap tl_trace_tap(tl_trace_segments *self);
// Ends the segment, and begins the one of that number.
void tl_cut_trace(tl_trace_segments *self, uint64_t number, int64_t start);
// For when another session is about to take over, which then begins that segment.
void tl_expect_next_session(tl_trace_segments *self, uint64_t number, int64_t start);
// For when it has failed to start.
void tl_keep_last_session(tl_trace_segments *self);
// False, with the reason, once the stream can no longer be stored.
bool tl_check_trace_segments(tl_diag *diag, tl_trace_segments *self);
// Frees it. The last segment gets an ending if `is_whole`. Fails as the check does.
bool tl_end_trace_segments(tl_diag *diag, tl_trace_segments *self, bool is_whole);
