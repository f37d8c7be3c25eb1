// The keeper's side of a launch. See launch.h.
#pragma once

#include "recorder/launch/launch.h"

typedef enum {
    TL_NOTE_START_FAILED, // From the keeper, with errno.
    TL_NOTE_RUNTIME,      // From the keeper, with the process id.
    TL_NOTE_EXITED,       // From the keeper, with the status.
    TL_NOTE_RESUME,
    TL_NOTE_SIGNAL, // With its number.
} tl_note_kind;

typedef struct {
    tl_note_kind kind;
    int value;
} tl_note;

typedef struct {
    int listener;
    const char *folder, *path;
} tl_port;

void tl_send_note(int channel, tl_note_kind kind, int value);
void tl_remove_port(const tl_port *port);
// Runs the command, and returns when it and all its descendants have ended.
void tl_run_keeper(const tl_launch_plan *plan, const tl_port *port, int channel);
