// What cannot be known of a NativeAOT program.
#include "writers/messages/wording.h"

TL_WARNING(native_aot_sampled_by_runtime, NATIVE_AOT,
           "{file} is of a NativeAOT program, whose runtime names no functions and does not say whether a "
           "thread was running. So every sample counts, even of a thread that waits. Record with --sampler "
           "kernel, which knows both.");
TL_WARNING(native_aot_events, NATIVE_AOT,
           "{file} is of a NativeAOT program, whose runtime names no functions in its events. For their "
           "stacks, record a build without PublishAot.");
TL_WARNING(
    native_aot_stripped, NATIVE_AOT,
    "{file} is of a NativeAOT program whose symbols were not found. Put the .dbg file that was published "
    "with it beside the program, or give its folder to `tracelift record --symbols`, and record again.");
TL_WARNING(native_aot_lines, NATIVE_AOT,
           "this is a NativeAOT program, for which tracelift has functions but no source lines. Use "
           "`tracelift top`, or record a build without PublishAot.");
TL_WARNING(native_types_unnamed, UNNAMED_TYPES,
           "{snapshot} is of a NativeAOT program, whose types are named only in its symbols, so they show as "
           "Type(0x…). Give the folder of that build's .dbg file with --symbols.");
