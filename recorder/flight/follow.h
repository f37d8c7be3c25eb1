// Waits for a program by its name, and records each of its runs.
#pragma once

#include "recorder/record.h"

typedef struct {
    const char *name;
    bool follows; // Otherwise only the first run is recorded, into the folder itself.
    void *context;
    void (*on_wait)(void *context);
    // Calls tl_record(). It leaves an error in the diag only if no further run should be recorded.
    tl_stop_reason (*record_run)(void *context, tl_record_options *options);
} tl_follow_plan;

// Until a signal or the duration ends it. Call it before there are threads.
bool tl_follow_program(tl_arena *arena, const tl_follow_plan *plan, const tl_record_options *options);
