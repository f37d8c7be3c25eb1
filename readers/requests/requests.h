// Builds the log of requests from a stream's events.
#pragma once

#include "model/requests.h"
#include "readers/nettrace/nettrace.h"

// The log's contents go into `arena`, and the reader's own memory into `scratch`. A failure sticks in the
// diag.
tl_event_consumer tl_request_consumer(tl_arena *arena, tl_arena *scratch, tl_request_log *log);
