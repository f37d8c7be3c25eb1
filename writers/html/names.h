// How a flame graph presents a function.
#pragma once

#include "model/profile.h"

// Its display name without namespaces, as in Type.Method. NULL when there is no memory.
const char *tl_short_function_name(tl_arena *arena, const tl_profile *profile, const tl_function *function);
// The category that gives a frame its colour.
tl_category tl_shown_category(const tl_function *function);
