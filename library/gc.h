// What the garbage collector did in the catalogue's traces.
#pragma once

#include "library/catalogue.h"
#include "model/gc.h"

// `longest` is how many collections to list. The result is in `arena`.
bool tl_query_gc(tl_catalogue *catalogue, tl_arena *arena, size_t longest, tl_gc_result *result);
