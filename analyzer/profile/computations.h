// FSharp.Core runs a computation expression in small steps, and between them no frame of the user's is on the
// stack. A sample there is charged to the expression that its thread ran nearest in time.
#pragma once

#include "model/profile.h"

// Puts a frame for that expression into the stacks of such samples, from `first_sample` on.
bool tl_charge_async_machinery(tl_arena *scratch, tl_profile *profile, size_t first_sample);
