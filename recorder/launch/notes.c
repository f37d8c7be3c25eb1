#include "recorder/launch/notes.h"

#include "recorder/os/connection.h"

void tl_take_note(tl_launch *launch, const tl_note *note) {
    switch (note->kind) {
    case TL_NOTE_START_FAILED: launch->start_error = note->value; break;
    case TL_NOTE_BUILDING: launch->is_building = true; break;
    case TL_NOTE_RUNTIME: launch->runtime = note->value; break;
    case TL_NOTE_OTHER_RUNTIME: (void)TL_PUSH(launch->arena, &launch->others, note->runtime); break;
    case TL_NOTE_STUCK_RUNTIME:
        launch->stuck = note->runtime;
        launch->stuck_error = note->value;
        break;
    default: launch->exited = true; launch->status = note->value;
    }
}

void tl_resume_runtime(const tl_launch *launch, int pid) {
    tl_send_note(launch->channel, (tl_note){.kind = TL_NOTE_RESUME, .value = pid});
}

void tl_signal_launch(const tl_launch *launch, int signal_number) {
    tl_send_note(launch->channel, (tl_note){.kind = TL_NOTE_SIGNAL, .value = signal_number});
}

void tl_end_launch(tl_launch *launch) {
    if (launch->channel >= 0) tl_disconnect(launch->channel);
    launch->channel = -1;
}
