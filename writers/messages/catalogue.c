// Messages about what the inputs hold, and what they lack.
#include "writers/messages/wording.h"

TL_WARNING(foreign_capture_skipped, FILE_SKIPPED, "{file} {refusal}");
TL_WARNING(container_damaged, DAMAGED_CONTAINER, "{file}: {problem}, so results may be incomplete or wrong.");
TL_WARNING(capture_repeated, DUPLICATE_CAPTURE,
           "{first} and {second} are the same recording; only {fuller} is counted.");
TL_ERROR(no_such_process, NO_MATCH,
         "the input holds nothing of process {id}. `tracelift info` without --pid shows what it holds.");

TL_WARNING(pprof_repeated, DUPLICATE_CAPTURE,
           "{file} and {twin} hold the same recording; only {twin} is counted.");
TL_WARNING(pprof_beside_capture, FILE_SKIPPED,
           "{file} is not counted, as it lies beside a capture. Name it to include it.");
TL_WARNING(pprof_skipped, FILE_SKIPPED, "{problem}");
TL_ERROR(
    pprof_of_other_metric, NO_DATA,
    "{file} holds the metric {held}, not {wanted}. A pprof file has one: convert the recording again with "
    "--metric {wanted}.");
TL_ERROR(pprof_has_no_times, USAGE,
         "{file} is a pprof file, whose samples have no times. Give --from and --to when converting the "
         "recording.");

TL_WARNING(
    frames_unnamed, UNKNOWN_FRAMES,
    "{share:percent} of the frames in {file} have no name. Most names come from the rundown that ends a "
    "recording: stop the recording before the program is killed, or add a capture of the same process "
    "that has one.");
TL_WARNING(sampler_gaps, SAMPLER_GAPS,
           "the sampler did not run for {time:duration} of {file} (long pauses, or a busy machine), and that "
           "time is in no total.");
TL_ERROR(no_wall_time, NO_DATA,
         "{file} was recorded with the kernel's sampler, but without the threads' switches, so it has no "
         "waiting. Record it again with `tracelift record`, or else with `--sampler runtime`.");
TL_ERROR(snapshot_is_no_trace, NO_DATA,
         "{file} is a heap snapshot, not a trace. Read it with `tracelift heap`.");

// A capture does not say which keywords were on, so "not recorded" looks the same as "did not happen".
TL_WARNING(no_allocation_samples, NO_SAMPLES,
           "{file} has no allocation samples. To get them, use `tracelift record --alloc`, or "
           "`dotnet-trace collect --providers Microsoft-Windows-DotNETRuntime:{keywords}:5`.");
TL_WARNING(
    no_exceptions, NO_SAMPLES,
    "{file} has no exceptions: none was thrown, or they were not recorded. To get them, use `tracelift "
    "record`, or `dotnet-trace collect --providers Microsoft-Windows-DotNETRuntime:{keywords}:5`.");
TL_WARNING(no_events_of_metric, NO_SAMPLES,
           "{file} has no {events}: there were none, or they were not recorded. To get them, use `tracelift "
           "record`, or `dotnet-trace collect --providers Microsoft-Windows-DotNETRuntime:{keywords}:5`.");
TL_WARNING(
    samples_elsewhere, NO_SAMPLES,
    "{file} has no samples: the kernel took them, and they are in {samples}. Give the recording's folder "
    "instead.");
TL_WARNING(no_samples, NO_SAMPLES,
           "{file} has no samples; it holds {contents}. To get samples, use `tracelift record`, or "
           "`dotnet-trace collect --providers Microsoft-DotNETCore-SampleProfiler`.");
TL_WARNING(
    no_thread_ran, ALL_IDLE,
    "no thread ran, so there is no CPU time. To see where they wait, record with --sampler runtime and "
    "use --metric wall.");
TL_WARNING(all_idle, ALL_IDLE,
           "every thread was waiting or in native code, so there is no CPU time. --metric wall shows where.");
TL_WARNING(
    all_kept_idle, ALL_IDLE,
    "every thread was waiting or in native code in the samples that the filters keep, so there is no CPU "
    "time. --metric wall shows where.");
TL_WARNING(all_filtered, ALL_FILTERED,
           "the filters leave no samples of the {time:duration} that {file} covers.");

TL_WARNING(gcdump_skipped, FILE_SKIPPED, "{file} {problem}, and is left out.");
TL_WARNING(
    snapshot_lost, FILE_SKIPPED,
    "{file} is one of the recording's snapshots, but it is empty or overwritten, and is left out. Copy "
    "it again.");
TL_WARNING(cut_after_walk, CUT_OFF,
           "{file} is cut off. Its last heap walk is whole, but the names of modules, and so nested names "
           "and source lines, may be missing.");
TL_WARNING(damaged_beside_walk, DAMAGED_BLOCKS,
           "{file} is damaged. Its last heap walk is whole, but the names of modules, and so nested names "
           "and source lines, may be missing.");
TL_WARNING(snapshots_of_several_processes, SEVERAL_PROCESSES,
           "{first} and {second} are of different processes, so a change between them need not be growth.");
TL_WARNING(
    snapshots_reordered, SNAPSHOTS_REORDERED,
    "the snapshots are compared in the order in which they were taken: {first} comes before {second}.");
TL_WARNING(
    snapshot_incomplete, INCOMPLETE_SNAPSHOT,
    "{snapshot} is incomplete: {loss}. Its totals are too low, and what holds what is not known. Take it "
    "again with `tracelift snapshot`.");
TL_WARNING(last_snapshot_incomplete, INCOMPLETE_SNAPSHOT,
           "{snapshot} is incomplete: {loss}. The last whole snapshot is used instead.");
TL_WARNING(snapshot_sampled, SAMPLED_SNAPSHOT,
           "{snapshot} is a sample of the heap, so its figures are estimates.");
TL_ERROR(no_snapshot, NO_DATA,
         "{file} holds no heap snapshot. Take one with `tracelift snapshot -p PID -o DIR`.");
TL_ERROR(no_such_snapshot, USAGE,
         "--snapshot needs a number from 1 to {count}: there are {count} snapshots.");
TL_ERROR(only_one_snapshot, USAGE, "--snapshot needs a number from 1 to 1: there is 1 snapshot.");
