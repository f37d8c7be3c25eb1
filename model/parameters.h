// A method's parameters, as short as people need them to tell overloads apart.
#pragma once

#include "base/arena.h"

// "(value class System.Span`1<wchar>,class System.String)" as "(Span<wchar>, String)". NULL when there is no
// memory.
const char *tl_short_parameters(tl_arena *arena, const char *parameters);
