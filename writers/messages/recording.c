// Messages of the recorder.
#include "model/kept_warnings.h"
#include "writers/messages/wording.h"

// Finding a process and speaking to it.

TL_ERROR(process_not_found, PROCESS_NOT_FOUND,
         "there is no process {pid}; it may have exited. "
         "`tracelift ps` lists the .NET processes.");
TL_ERROR(process_exited, PROCESS_NOT_FOUND,
         "process {pid} ({name}) has exited. "
         "`tracelift ps` lists the .NET processes.");
TL_ERROR(no_process_named, PROCESS_NOT_FOUND,
         "no .NET process is named \"{name}\". `tracelift ps` lists them.");
TL_ERROR(no_process_but_similar, PROCESS_NOT_FOUND,
         "no .NET process is named \"{name}\". Did you mean {similar}?");
TL_ERROR(process_name_ambiguous, USAGE,
         "{count} processes are named \"{name}\": {pids}. Choose one with -p.");
TL_ERROR(process_of_other_user, PERMISSION_DENIED,
         "process {pid} belongs to another user. Run tracelift as that user, or as root.");
TL_ERROR(no_diagnostics_socket, ATTACH_FAILED,
         "process {pid} runs .NET but has no diagnostics socket. Start it without "
         "DOTNET_EnableDiagnostics=0, and with a TMPDIR that it can write to.");
TL_ERROR(not_dotnet, UNSUPPORTED_RUNTIME,
         "process {pid} is not a .NET program. `tracelift ps` lists those that are.");
TL_ERROR(process_stopped, ATTACH_FAILED,
         "timed out after {time:duration}: process {pid} is stopped. Continue it with `kill -CONT {pid}`.");
TL_ERROR(
    process_silent, ATTACH_FAILED,
    "timed out after {time:duration}: process {pid} does not answer. If it is only slow, raise --timeout.");
TL_ERROR(already_recorded, ALREADY_PROFILING,
         "process {pid} ({name}) is already being recorded. Stop that recording first; `tracelift snapshot` "
         "works beside it.");

// Providers.

TL_ERROR(provider_arguments_twice, USAGE,
         "--providers gives {provider} arguments twice. Join them with \";\".");
TL_ERROR(provider_malformed, USAGE,
         "--providers is wrong at \"{provider}\": {problem}. Write Name[:Keywords[:Level[:key=value;...]]], "
         "with commas between providers.");
TL_ERROR(providers_too_long, USAGE,
         "--providers is too long: the runtime takes 64 KB, and this needs {size} bytes.");

// Launching.

TL_ERROR(command_exited_early, UNSUPPORTED_RUNTIME,
         "{command} exited with status {status} without starting a .NET program to record. "
         "The SDK's own tools are passed over, and so is a program with DOTNET_EnableDiagnostics=0. Give the "
         "program itself, as in `-- dotnet app.dll`, or attach with -p.");
TL_ERROR(command_signalled_early, UNSUPPORTED_RUNTIME,
         "{command} was ended by signal {signal} without starting a .NET program to record. "
         "The SDK's own tools are passed over, and so is a program with DOTNET_EnableDiagnostics=0. Give the "
         "program itself, as in `-- dotnet app.dll`, or attach with -p.");
TL_ERROR(no_runtime_came, ATTACH_FAILED,
         "{command} started no .NET program that connected within {time:duration}. If it is only slow, raise "
         "--timeout. A program does not connect if it has DOTNET_EnableDiagnostics=0, has lost the variable "
         "DOTNET_DiagnosticPorts, or is started by a daemon, such as Docker or systemd, with a /tmp of its "
         "own: attach to that with -p.");
TL_ERROR(runtime_cannot_connect, ATTACH_FAILED,
         "{program} has a private /tmp, in which {folder} cannot be made ({reason}), so it could not begin. "
         "Set TMPDIR to a folder that it shares, or start it yourself and attach with -p.");
TL_WARNING(other_runtime_cannot_connect, PROCESS_STUCK,
           "{program} could not begin, because {folder} is not in its private /tmp and cannot be made there. "
           "Set TMPDIR to a folder that it shares, or attach with -p instead of launching.");
TL_WARNING(command_still_running, STILL_RUNNING,
           "{command} did not end when it was told to, and is still running.");

// Further processes.

TL_WARNING(children_ignored, OTHER_PROCESSES,
           "other .NET processes ran under this one, and were not recorded ({count}: {names}). `record "
           "--children` records them too.");
TL_WARNING(children_recorded, CHILD_PROCESSES,
           "other .NET processes were recorded too ({count}: {names}). Profiles add them all up, and --pid "
           "picks one. For a child's heap, give its folder under children/.");
TL_WARNING(children_failed, CHILD_NOT_RECORDED,
           "some .NET processes could not be recorded ({count}: {names}): {reason}");

// The recording's folder.

TL_ERROR(output_is_a_file, USAGE,
         "{folder} exists and is a file, but a recording is a folder. Give -o a new name.");
TL_ERROR(output_is_a_recording, USAGE,
         "{folder} already holds a recording, which is never overwritten. Give -o a new folder.");
TL_ERROR(output_not_empty, USAGE, "{folder} already exists and is not empty. Give -o a new folder.");
TL_ERROR(foreign_manifest, USAGE, "{file} is not a recording's manifest. Give -o another folder.");
TL_ERROR(recording_of_other_process, USAGE,
         "{folder} is a recording of another process ({pid}), and snapshots of two would not compare. Give "
         "-o a new folder.");
TL_ERROR(pack_needs_folder, USAGE, "{path} is a file. pack takes a recording's folder.");
TL_WARNING(special_file_not_packed, FILE_SKIPPED,
           "{folder}{name} is a link or a special file, and is left out.");
TL_WARNING(
    process_samples_damaged, DAMAGED_BLOCKS,
    "{file} is damaged: {lines:count} line{lines:s} could not be read, so the process's figures have gaps.");

#define KEPT(code, is_about_heap)                                                                            \
    {#code, TL_OK, "when {recording} was recorded: {warning}", tl_describe_message},
const tl_message_kind tl_kept_warning_kinds[] = {TL_KEPT_WARNINGS(KEPT)};

// What `record` and `snapshot` work out for their summaries.

TL_WARNING(gcdump_not_written, GCDUMP_NOT_WRITTEN, "{file} is whole, but has no .gcdump beside it: {reason}");
TL_WARNING(leaks_not_ranked, LEAKS_NOT_RANKED, "leaks were not ranked while recording: {reason}");
TL_WARNING(no_summary, NO_SUMMARY, "the hottest functions are not shown: {reason}");

// Samples and events.
TL_WARNING(
    allocation_ticks, ALLOCATION_TICKS,
    "these allocations come from ticks, whose fixed stride can lock onto a regular loop. The total is right, "
    "but the split between types and functions may be far off. On .NET 10 or later, `tracelift record "
    "--alloc` takes random samples instead.");
TL_WARNING(none_recorded, NO_SAMPLES, "{file} has no {events}: the program had none while it was recorded.");
TL_WARNING(none_before_cut, NO_SAMPLES,
           "{file} has no {events}, but the last tenth of a second or so before the program died is missing. "
           "If an exception ended it, see what the program wrote to its standard error.");

TL_ERROR(sampler_denied, PERMISSION_DENIED,
         "perf_event_open is denied; run as the program's user, and give a container `--cap-add PERFMON`.");
TL_WARNING(runtime_sampler_used, RUNTIME_SAMPLER,
           "the runtime's less exact sampler was used, since the kernel's could not be: {reason}");
TL_WARNING(sampler_throttled, SAMPLER_THROTTLED,
           "the kernel held the sampler back, so CPU times are too low. Record with a lower --rate.");
TL_WARNING(system_time_unseen, SYSTEM_TIME,
           "the profile lacks {unseen:duration} of the {total:duration} that the program ran: it was spent "
           "in system calls and page faults, or in threads too short to be sampled. Record as root, or with "
           "kernel.perf_event_paranoid=1, to sample the kernel too; `--sampler runtime` with `--metric wall` "
           "also shows the calls.");
TL_WARNING(short_threads_unseen, SYSTEM_TIME,
           "the profile lacks {unseen:duration} of the {total:duration} that the program ran: it was spent "
           "in threads too short to be sampled. A higher --rate sees more of them.");
TL_WARNING(kernel_dropped_samples, LOST_SAMPLES,
           "the kernel dropped {samples:count} samples that came faster than they could be stored. Use a "
           "lower --rate.");
TL_WARNING(runtime_dropped_events, LOST_EVENTS,
           "the runtime dropped {events:count} events that came faster than they could be stored. Ask for "
           "fewer providers, or use a faster disk.");
TL_WARNING(names_not_taken, NAMES_NOT_TAKEN, "methods may have no names if the program is killed: {reason}");
TL_WARNING(trace_not_ended, TRACE_NOT_ENDED, "the trace has no ending: {reason}");
TL_WARNING(program_crashed, PROGRAM_CRASHED,
           "{program} died of signal {signal} ({description}) before it had sent its last events. If an "
           "exception ended it, that one may be missing: see what the program wrote to its standard error.");

// Heap snapshots.

TL_ERROR(snapshot_too_large, LIMIT_EXCEEDED,
         "a heap snapshot of process {pid} needs a buffer of about {size:bytes}, and the runtime allows 4 "
         "GB. Take it while the heap is smaller, or use a core dump.");
TL_ERROR(snapshot_does_not_fit, LIMIT_EXCEEDED,
         "a heap snapshot needs a buffer of about {size:bytes} inside process {pid}, and {obstacle} "
         "{room:bytes}, so none was stored. --buffer-size {megabytes}M allows it, at the risk that the "
         "process runs out of memory.");
TL_WARNING(memory_limit_unknown, MEMORY_LIMIT_UNKNOWN,
           "the memory limit of process {pid} cannot be read from this container, since its control group is "
           "not visible, so a snapshot may use only a small buffer in it. --buffer-size sets the size.");
TL_ERROR(collects_too_often, ATTACH_FAILED,
         "process {pid} collects so often that the collection of a heap snapshot never got its turn. Try "
         "again, or start it with a larger DOTNET_GCgen0size.");
TL_ERROR(
    collects_too_often_on_one_cpu, ATTACH_FAILED,
    "process {pid} has one CPU and collects over a thousand times a second. A heap snapshot could stall it "
    "for minutes, so none was taken. Start it with a larger DOTNET_GCgen0size, or take the risk with "
    "--force.");
TL_ERROR(keeps_unloading, ATTACH_FAILED,
         "process {pid} keeps unloading collectible assemblies, and a fault in .NET can crash it if one goes "
         "during a heap snapshot, so none was taken. Try again while it is not unloading, or take the risk "
         "with --force.");
TL_ERROR(crashed_in_snapshot, PROCESS_NOT_FOUND,
         "process {pid} ({name}) died of signal {signal} ({description}) during a heap snapshot, which is "
         "the likely cause. .NET crashes if it unloads a collectible assembly during one: take snapshots "
         "while the program is not unloading.");
TL_ERROR(killed_in_snapshot, PROCESS_NOT_FOUND,
         "process {pid} ({name}) died of signal 9 (Killed) during a heap snapshot. If it ran out of memory, "
         "a smaller --buffer-size limits what a snapshot takes in it.");
TL_ERROR(ended_in_snapshot, PROCESS_NOT_FOUND,
         "process {pid} ({name}) has exited during a heap snapshot. Its exit status, which only its parent "
         "knows, tells whether it crashed.");
TL_ERROR(exited_before_snapshot, PROCESS_NOT_FOUND,
         "the program exited before the first heap snapshot, so nothing was recorded. Shorten --heap-every.");
TL_ERROR(
    stopped_before_snapshot, NO_DATA,
    "the recording stopped before the first heap snapshot, so nothing was recorded. Shorten --heap-every.");
TL_WARNING(died_in_snapshot, DIED_IN_SNAPSHOT, "{report}");
TL_WARNING(snapshot_failed, SNAPSHOT_FAILED, "a heap snapshot failed: {reason}");
TL_WARNING(snapshots_given_up, SNAPSHOT_FAILED, "no further heap snapshots were taken: {reason}");
TL_WARNING(no_snapshot_was_due, NO_SNAPSHOTS,
           "the recording ended after {time:duration}, without a heap snapshot. Record for longer, or give a "
           "shorter --heap-every.");
