// What a recorder and its keeper tell each other.
#pragma once

#include "recorder/launch/launch.h"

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
void tl_take_note(tl_launch *launch, const tl_note *note);
