// The keeper's side of a launch. See launch.h.
#pragma once

#include "recorder/launch/notes.h"
#include "recorder/launch/port.h"

// Runs the command, and returns when it and all its descendants have ended.
void tl_run_keeper(const tl_launch_plan *plan, tl_arena *arena, tl_port *port, int channel);
