// Messages about the two sides of a comparison.
#include "writers/messages/wording.h"

TL_WARNING(only_last_snapshots_compared, SNAPSHOTS_SKIPPED,
           "of the {side} side's {count} snapshots, only each process's last is compared. `tracelift leaks` "
           "follows them over time.");
TL_ERROR(option_is_for_profiles, USAGE, "{option:flag} is for profiles, and these are heap snapshots.");
TL_ERROR(heaps_have_no_such_rows, USAGE, "--by needs type, module or root for heap snapshots, not \"{by}\".");
TL_ERROR(heaps_have_no_duration, USAGE, "--normalize needs none or share for heap snapshots, not \"time\".");
TL_ERROR(sides_of_different_metrics, USAGE,
         "the base side measures {base} and the new side {new}. Choose one with --metric.");
TL_ERROR(side_without_samples, NO_DATA,
         "the {side} side ({file}) has no {metric} samples to compare. Record both sides in the same way, or "
         "choose another --metric.");
TL_ERROR(
    samples_to_compare_elsewhere, NO_DATA,
    "{file} has no samples: the kernel took them, and they are in {samples}. Give the recording's folder "
    "instead.");
TL_ERROR(nothing_to_compare, NO_DATA,
         "{file} has neither CPU samples nor a heap snapshot. Say what to compare with --metric.");
TL_ERROR(side_has_no_lines, NO_DATA,
         "the {side} side has no line numbers. Give its build's PDB files with --symbols DIR, or compare by "
         "function.");
TL_ERROR(recording_without_duration, NO_DATA,
         "{file} has no duration, which --normalize time needs. Use none or share.");

TL_WARNING(
    runtimes_differ, RUNTIME_DIFFERS,
    "{first} has the .NET version {version} and {other} has {other_version}, which may explain a change.");
TL_WARNING(samplers_differ, SAMPLER_DIFFERS,
           "{first} has the sampler {sampler} and {other} has {other_sampler}, which may explain a change.");
TL_WARNING(periods_differ, SAMPLER_DIFFERS,
           "the base side was sampled every {base:duration} and the new side every {new:duration}: the "
           "sampler's settings or the machine's load differed.");
TL_WARNING(side_lost_events, UNEQUAL_LOSS,
           "{file} lost events, so the {side} side may look cheaper than it is.");
TL_WARNING(side_incomplete, UNEQUAL_LOSS,
           "{file} is incomplete, so the {side} side may look cheaper than it is.");
TL_WARNING(recording_repeated, REPEATED_RECORDING,
           "{file} holds a recording that is in this comparison more than once, so the intervals are not to "
           "be trusted.");
TL_WARNING(one_recording_a_side, SINGLE_RUN,
           "with one {noun} a side, run-to-run noise is unmeasured. Give several a side, with --vs between "
           "the sides, to measure it.");
TL_WARNING(side_of_one_recording, SINGLE_RUN,
           "the {side} side has one {noun}, so its run-to-run noise is unmeasured and taken to be the other "
           "side's.");
TL_WARNING(durations_differ, DURATION_DIFFERS,
           "a base recording lasts {base:duration} and a new one {new:duration}. Unless they did the same "
           "work, give --normalize time or --per.");
TL_WARNING(vouched_durations_differ, DURATION_DIFFERS,
           "a base recording lasts {base:duration} and a new one {new:duration}.");
TL_WARNING(tracer_objects_left_out, TRACER_OBJECTS,
           "only some snapshots hold what a first tracing session leaves behind, so the runtime's reflection "
           "and tracing objects are left out of all.");
TL_WARNING(heap_formats_differ, FORMAT_DIFFERS,
           "{first} is a {format} and {other} a {other_format}. They spell some types differently, and "
           "namesakes may look removed and added.");
TL_WARNING(pointer_sizes_differ, RUNTIME_DIFFERS,
           "{first} and {other} have pointers of different sizes, and so do their objects.");

TL_ERROR(pairs_file_damaged, DAMAGED_INPUT,
         "{file} is damaged, so the error rate of its comparison is not known. Run `tracelift compare` "
         "again, or remove that file and give the folders base and new.");
TL_ERROR(pairs_file_too_new, UNSUPPORTED_FORMAT,
         "{file} was written by a later tracelift. Upgrade to read it.");
TL_ERROR(pairs_folder_not_empty, USAGE, "{folder} is not empty. Remove it, or choose another with -o.");
TL_ERROR(command_failed, OTHER,
         "the {side} command {ending} {number}, so it may not have done its work. Its output is in {log}.");
TL_ERROR(command_outlasts_budget, OTHER,
         "the {side} command did not end within {limit:duration}. It must do a fixed amount of work and "
         "exit: give it less to do, or raise --budget.");
TL_ERROR(command_is_not_dotnet, UNSUPPORTED_RUNTIME,
         "the {side} command ended without starting a .NET program to record. Its output is in {log}.");
TL_ERROR(no_pair_recorded, NO_DATA, "the comparison was stopped before both commands had run once.");
TL_WARNING(
    side_lacks_stacks, STACKS_DIFFER,
    "more of the {side} side has no stack, so only changes of twice that amount count. Record both sides "
    "as the same user, with the same options, to compare all of it.");
TL_WARNING(kernel_time_on_one_side, KERNEL_TIME_DIFFERS,
           "only the {side} side has samples of the kernel, so they are left out. Record both sides as the "
           "same user, with the same tracelift, to compare them.");
