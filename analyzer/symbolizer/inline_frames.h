// The methods that the JIT inlined at an address. The runtime says which method a statement came from. Where
// that method was called has to be found in its caller's IL, since .NET 10 reports nonsense for it.
#pragma once

#include "analyzer/symbolizer/bodies.h"

// Fills in the body's `inlinees` from its tree. False on failure.
bool tl_describe_inlinees(tl_methods *methods, tl_body *body);
// `outermost` is the compiled method's own place at that offset.
void tl_find_inlined_places(tl_methods *methods, const tl_body *body, uint32_t native_offset,
                            tl_place outermost, tl_places_at *places);
// The JIT maps only statements, so a callee that is one expression owns no code. If the innermost statement
// does nothing but call such a callee, all its code is the callee's, and this puts the callee in front.
void tl_add_folded_callees(tl_methods *methods, const tl_body *body, tl_places_at *places);
// The place in `caller` that calls its inlined child, `node`. Stays approximate if the IL does not tell.
tl_place tl_place_calling(tl_methods *methods, const tl_body *body, tl_place caller, uint32_t node);
// The whole of an inlined method. Its `method` is NULL if it has no name.
tl_place tl_place_of_inlinee(const tl_body *body, uint32_t node);
