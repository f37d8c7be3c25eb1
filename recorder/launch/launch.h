// Starts a command so that its .NET runtime waits, before its first instruction, until we are recording.
//
// Every .NET process under the command inherits that setting, and would wait for ever once we are gone. So
// the command runs under a keeper: a small process that lets all the others go at once, and ends with the
// last.
#pragma once

#include "base/array.h"
#include "recorder/os/signals.h"

typedef struct {
    int pid;
    char name[64];
} tl_launched_runtime;

typedef struct {
    tl_arena *arena;
    int channel; // To the keeper; readable when tl_poll_launch() has news.
    int keeper;
    const char *port_folder;
    bool is_building;                     // The SDK is at work, so the program may be long in coming.
    int runtime;                          // The id of the .NET process to record; 0 until there is one.
    TL_ARRAY(tl_launched_runtime) others; // Those that came after it.
    tl_launched_runtime stuck;            // One that cannot reach the keeper, and so never begins.
    int stuck_error;
    bool keeper_has_ended;
    bool exited; // The command has.
    int status;  // Then as from waitpid(), or -1 if it is not known.
    int start_error;
} tl_launch;

typedef struct {
    tl_string_array command;
    bool exact_frames, reports_inlining;
    bool holds_others;  // The runtimes after the first wait for us too.
    tl_signals signals; // Ours, which the command must not inherit.
} tl_launch_plan;

// Forks, so call it before there are threads.
bool tl_start_launch(tl_arena *arena, const tl_launch_plan *plan, tl_launch *launch);
// Takes in what has happened, without waiting.
void tl_poll_launch(tl_launch *launch);
// Any thread may call this one.
void tl_resume_runtime(const tl_launch *launch, int pid);
// Passes a signal on, unless it went to our whole process group (as Ctrl-C does) and so has arrived already.
void tl_signal_launch(const tl_launch *launch, int signal_number);
// The command is left to run, if it still does.
void tl_end_launch(tl_launch *launch);
