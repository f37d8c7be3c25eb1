// Requests as slices, on as many tracks as ran at once.
#pragma once

#include "model/timeline.h"
#include "writers/profile/perfetto/packets.h"

void tl_perfetto_add_requests(tl_perfetto *trace, const tl_timeline *timeline);
