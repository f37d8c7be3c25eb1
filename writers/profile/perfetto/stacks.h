// A profile's share of a Perfetto trace.
#pragma once

#include "writers/profile/export.h"
#include "writers/profile/perfetto/packets.h"

// Names the processes and threads, and writes callstack samples, flame charts and what else suits the metric.
// Once per trace, which should begin with the export's `earliest`.
bool tl_perfetto_add_profile(tl_perfetto *trace, const tl_export *export);
