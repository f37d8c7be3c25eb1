// A live .NET process that answers on its diagnostics socket. No call waits for ever.
#pragma once

#include "base/os/time.h"
#include "dotnet/versions.h"
#include "recorder/ipc/request.h"
#include "recorder/process/process.h"

typedef struct {
    tl_process process; // With its version.
    unsigned major;     // 0 when not known.
    const char *architecture;
    int64_t timeout; // How long the process may stay silent, in nanoseconds.
} tl_target;

// Waiting is counted in slices, so that time for which we were stopped ourselves is not held against it.
enum {
    TL_WAIT_SLICE_MS = 50
};

// Asks the process for its runtime's version.
bool tl_greet_target(tl_arena *arena, const tl_process *process, int64_t timeout, tl_target *target);
// Fills in the target from the payload of the answer to that question.
bool tl_read_process_info(tl_arena *arena, tl_cursor *reply, tl_target *target);

// Sends a request on a new connection, and returns that, or -1.
int tl_send_request(tl_diag *diag, const tl_target *target, tl_bytes request);
// Reads the answer, which may take `work` nanoseconds more than the timeout unless the process is stopped.
bool tl_receive_reply(tl_arena *arena, const tl_target *target, int connection, int64_t work,
                      tl_cursor *payload);
// Call after each slice of silence, with `*slices` 0 at first. Fails when it has lasted too long.
bool tl_keep_waiting(tl_diag *diag, const tl_target *target, int64_t work, int64_t *slices);
// The error for a connection that closed early: the process has ended, or else it broke off. Returns false.
bool tl_fail_disconnected(tl_diag *diag, const tl_target *target);
