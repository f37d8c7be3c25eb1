// A pprof file as a profile. One that tracelift wrote gives back its recordings, and their slices.
#pragma once

#include "model/profile.h"
#include "readers/input/stream.h"

// The profile lives in `arena`. It has no ticks, and every sample has the time at which its part starts.
// The metric is that of the file's default sample type.
bool tl_read_pprof(tl_arena *arena, tl_stream *stream, tl_profile *profile);
