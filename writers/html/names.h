// How a flame graph presents a function.
#pragma once

#include "model/profile.h"

// Type.Method without namespaces, those of type arguments included. NULL when there is no memory.
const char *tl_short_function_name(tl_arena *arena, const tl_profile *profile, const tl_function *function);
// The program's code, as against a library's. Without symbols, only the framework is known to be a library.
bool tl_is_own_function(const tl_function *function);
