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
