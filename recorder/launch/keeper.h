// The keeper's side of a launch. See launch.h.
#pragma once

#include "recorder/launch/launch.h"
#include "recorder/launch/port.h"

typedef enum {
    // From the keeper:
    TL_NOTE_START_FAILED,  // With errno.
    TL_NOTE_BUILDING,      // One of the SDK's tools has started.
    TL_NOTE_RUNTIME,       // With the process id.
    TL_NOTE_OTHER_RUNTIME, // With the process id and name.
    TL_NOTE_STUCK_RUNTIME, // The same, with the errno of the attempt to reach it.
    TL_NOTE_EXITED,        // With the status.
    // To the keeper:
    TL_NOTE_RESUME, // With the process id.
    TL_NOTE_SIGNAL, // With its number.
} tl_note_kind;

typedef struct {
    tl_note_kind kind;
    int value;
    tl_launched_runtime runtime;
} tl_note;

// Never waits: a note that does not fit is dropped, and the result is false.
bool tl_send_note(int channel, tl_note note);
// Runs the command, and returns when it and all its descendants have ended.
void tl_run_keeper(const tl_launch_plan *plan, tl_arena *arena, tl_port *port, int channel);
