// Collections, heap sizes, exceptions, lock waits and compilations, on tracks of their own.
#pragma once

#include "model/profile.h"
#include "writers/profile/perfetto/packets.h"

bool tl_perfetto_add_timelines(tl_perfetto *trace, const tl_profile *profile);
