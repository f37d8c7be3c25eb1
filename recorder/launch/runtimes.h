// What a keeper knows about the runtimes under its command, on every platform.
#pragma once

#include "base/units.h"
#include "recorder/launch/launch.h"

// For a runtime after the first, if the recorder is stopped or busy.
#define TL_LONGEST_HOLD (10 * (int64_t)TL_NS_PER_SECOND)

// Changes our own environment, so that each runtime that inherits it connects to the port and waits.
bool tl_set_launch_variables(tl_arena *arena, const tl_launch_plan *plan, const char *port);
// A runtime greets on each connection, always with the same cookie. False for anything else.
bool tl_read_greeting(int connection, uint64_t *cookie);
void tl_send_resume(int connection);
tl_launched_runtime tl_name_runtime(tl_diag *diag, int pid);

typedef struct {
    bool has_met_runtime, offers_build_tools;
} tl_runtime_filter;

// `dotnet run` and `dotnet test` start the SDK's own programs first, and only then the user's.
bool tl_is_passed_over(tl_diag *diag, const tl_launch_plan *plan, tl_runtime_filter *filter, int pid);
