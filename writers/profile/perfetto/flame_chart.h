// Each thread's stacks over time, as nested slices on its track.
#pragma once

#include "writers/profile/export.h"
#include "writers/profile/perfetto/packets.h"

// The threads must have been described. For a profile whose weights are durations.
bool tl_perfetto_add_flame_charts(tl_perfetto *trace, const tl_export *export);
