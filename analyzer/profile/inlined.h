// What a profile shows of inlining, and what it cannot show.
#pragma once

#include "model/profile.h"

// By function: whether most of its time is in inlined frames. NULL when there is no memory.
const bool *tl_mostly_inlined_functions(tl_arena *arena, const tl_profile *profile);
// Warns if the last part has much time in request handlers that were inlined into generated methods, and so
// have no frame. Its samples start at `first_sample`.
void tl_warn_of_inlined_handlers(const tl_profile *profile, size_t first_sample);
