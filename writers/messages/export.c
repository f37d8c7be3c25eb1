// Messages about the files that are written.
#include "writers/messages/wording.h"

TL_WARNING(
    gcdump_size_cut, SIZE_CUT,
    "a .gcdump holds no size above 2 GB, so {objects} object{objects:s} of {snapshot} will look smaller.");
TL_WARNING(
    flame_charts_shortened, CHARTS_SHORTENED,
    "whole flame charts would take {slices:count} slices, too many for Perfetto, so they are {depth} frames "
    "deep. The callstack samples are whole. For deeper charts, use --thread, or --from and --to.");
TL_ERROR(nothing_to_export, NO_DATA,
         "there are no {metric} samples to write. Try another --metric, or fewer filters.");
TL_WARNING(large_output, LARGE_OUTPUT,
           "{file} holds {size:bytes}, which may be too much for a browser tab. Narrow it with --thread, "
           "--hide, or --from and --to.");
TL_WARNING(
    caller_lines_dropped, STACKS_MERGED,
    "to fit Pyroscope's limits, only the innermost frame of each stack keeps its line. Every function's "
    "self and total are unchanged.");
TL_WARNING(
    rare_stacks_merged, STACKS_MERGED,
    "to fit Pyroscope's limits, callers have no lines, and the lightest stacks ({share:percent} of the "
    "total) "
    "have [rare stacks] in place of their callers. The total is unchanged. A shorter recording keeps more.");
