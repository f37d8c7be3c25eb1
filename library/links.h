// Joins what the captures of one process know about each other. The captures stay as they were read: the
// links are made in copies that share their arrays.
#pragma once

#include "base/units.h"
#include "library/catalogue_state.h"

// A session may have to wait for a long collection before it starts.
static const int64_t TL_LATEST_START_NS = INT64_C(30) * TL_NS_PER_SECOND;

// The entries must have traces. `linked` gets one for each, in the same order, and the symbol store learns
// of their modules.
bool tl_link_traces(tl_arena *arena, const tl_catalogue *catalogue, const tl_entry_array *entries,
                    tl_trace_array *linked);
