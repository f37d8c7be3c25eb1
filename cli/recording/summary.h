// What `record` prints at the end: how it ended, the top few findings, and what to try next.
#pragma once

#include "cli/recording/live.h"

// After a failure it says only what is left.
bool tl_print_record_summary(tl_live_view *view, const tl_record_status *status);
