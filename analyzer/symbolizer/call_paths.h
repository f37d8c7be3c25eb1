// How a place got to the function above it on a stack. The answer picks the line where the code's map leaves
// a choice, and brings back callers that have no frame: those folded into a statement, and those that left by
// a tail call.
#pragma once

#include "analyzer/symbolizer/bodies.h"

// Whether tl_find_call_path() can tell anything about this place.
bool tl_has_call_paths(tl_methods *methods, const tl_body *body, const tl_place *place);
// Finds the places from the one that calls `callee`, a function of the profile, out to one of an address's
// own `places`. Returns how many of those, from the innermost on, the path replaces. The path may be empty.
size_t tl_find_call_path(tl_methods *methods, const tl_body *body, const tl_places_at *places,
                         uint32_t callee, tl_places_at *path);
