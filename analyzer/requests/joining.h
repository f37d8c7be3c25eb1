// Gives a log whose events had no stacks those that another capture has for the same tasks.
#pragma once

#include "model/requests.h"

// Moves the log's times by `shift` from where they were read. It may be called again with another shift.
void tl_shift_request_log(tl_request_log *log, int64_t shift);
// `joined` is `stackless` with the raw stacks of `sites`, and shares its memory. It may be `sites` itself.
bool tl_join_request_logs(tl_arena *arena, const tl_request_log *stackless, const tl_request_log *sites,
                          tl_request_log *joined);
