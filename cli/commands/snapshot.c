#include "recorder/snapshot.h"
#include "cli/output/results.h"
#include "cli/recording/options.h"
#include "cli/recording/snapshots.h"
#include "writers/results/recording.h"

static void print_result(tl_cli *cli, const tl_target *target, const char *folder,
                         const tl_taken_snapshot *snapshot, const char *gcdump) {
    tl_snapshot_receipt receipt = {.folder = folder,
                                   .path = snapshot->path,
                                   .program = target->process.name,
                                   .gcdump = gcdump,
                                   .pid = target->process.pid,
                                   .pause = snapshot->pause,
                                   .objects = snapshot->objects,
                                   .bytes = snapshot->bytes};
    tl_printer printer = tl_status_printer_of(cli);
    tl_write_snapshot_receipt(&printer, &receipt);
}

static bool add_snapshot(tl_cli *cli) {
    tl_recorder_request request;
    tl_process process;
    tl_target target;
    if (cli->operands.count)
        return tl_fail(cli->diag, TL_ERROR_USAGE, "snapshot does not expect \"%s\": tracelift snapshot %s",
                       cli->operands.items[0], cli->command->usage);
    if (!tl_read_recorder_options(cli, false, &request) ||
        !tl_find_requested_process(cli, &request, &process) ||
        !tl_greet_target(cli->arena, &process, request.timeout, &target))
        return false;
    tl_recording recording;
    tl_taken_snapshot snapshot;
    bool ok = tl_open_recording(cli->arena, &request.recording, true, &recording) &&
              tl_begin_recording(&recording, &target) &&
              tl_take_snapshot(cli->arena, &target, &recording, request.snapshot, &snapshot) &&
              tl_copy_program_files(&recording);
    tl_close_recording(&recording);
    if (ok)
        print_result(cli, &target, request.recording.folder, &snapshot,
                     tl_digest_snapshot(cli, snapshot.path, NULL));
    return tl_ok(cli->diag);
}

static bool run(tl_cli *cli) {
    return tl_recorder_outcome(cli->diag, add_snapshot(cli));
}

const tl_command tl_command_snapshot = {
    .name = "snapshot",
    .topic = TL_TOPIC_RECORD,
    .rank = 3,
    .summary = "Add a heap snapshot of a running program to a recording",
    .usage = "(-p PID | -n NAME) -o DIR [OPTIONS]",
    .details = "The recording may be new, finished or still running. The program stands still for a full "
               "collection.",
    .examples = "tracelift snapshot -p 4711 -o app.trace\n"
                "tracelift snapshot -n storefront -o app.trace && tracelift leaks app.trace",
    .options = {tl_recorder_options},
    .run = run,
};
