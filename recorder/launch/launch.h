// Starts a command so that its .NET runtime waits, before its first instruction, until we are recording.
//
// Every .NET process under the command inherits that setting, and would wait for ever once we are gone. So
// the command runs under a keeper: a small process that lets all the others go at once, and ends with the
// last.
#pragma once

#include "base/array.h"

#include <signal.h>

typedef struct {
    int channel; // To the keeper; readable when tl_poll_launch() has news.
    int keeper;
    int runtime; // The id of the .NET process to record; 0 until there is one.
    bool exited; // The command has.
    int status;  // Then as from waitpid(), or -1 if it is not known.
    int start_error;
} tl_launch;

typedef struct {
    tl_string_array command;
    bool exact_frames;
    sigset_t signal_mask; // The command's.
} tl_launch_plan;

// Forks, so call it before there are threads.
bool tl_start_launch(tl_arena *arena, const tl_launch_plan *plan, tl_launch *launch);
// Takes in what has happened, without waiting.
void tl_poll_launch(tl_launch *launch);
void tl_resume_launch(const tl_launch *launch);
// Passes a signal on, unless it went to our whole process group (as Ctrl-C does) and so has arrived already.
void tl_signal_launch(const tl_launch *launch, int signal_number);
// The command is left to run, if it still does.
void tl_end_launch(tl_launch *launch);
