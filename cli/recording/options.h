// The options that `record` and `snapshot` share.
#pragma once

#include "cli/arguments.h"
#include "recorder/record.h"

extern const tl_option tl_recorder_options[];

typedef struct {
    int pid;          // 0 when not given.
    const char *name; // NULL when not given.
    int64_t timeout;
    tl_snapshot_limits snapshot;
    tl_recording_options recording;
} tl_recorder_request;

// `has_command` is whether there is one to launch: exactly one of that, -p and -n must be there.
bool tl_read_recorder_options(tl_cli *cli, bool has_command, tl_recorder_request *request);
bool tl_find_requested_process(tl_cli *cli, const tl_recorder_request *request, tl_process *process);
// Scripts know six codes of the recorder's, beside USAGE: any further one becomes OTHER. Returns `ok`.
bool tl_recorder_outcome(tl_diag *diag, bool ok);
// What --sampler asks for. Off Linux it is the runtime's, and to ask for the kernel's is an error.
tl_sampler_choice tl_chosen_sampler(tl_cli *cli, tl_sampler_choice fallback);
