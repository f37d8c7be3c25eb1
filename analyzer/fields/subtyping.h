// Which objects a field can hold.
#pragma once

#include "analyzer/fields/type_system.h"

// False only if no field of the type `field` can refer to an object of the type `object`. In doubt it is
// true, since ruling out the right field would give a reference the wrong name.
bool tl_term_fits(tl_type_system *system, uint32_t object, uint32_t field);

// These two let a caller pass over most fields unasked. An object fits a field only if either has no answer
// here, or one of the object's supertypes has the name that the field requires.
// The type itself, its base types and its interfaces. NULL for an array, and when some are not known.
const tl_u32_array *tl_known_supertypes(tl_type_system *system, uint32_t object);
// In the system's names. TL_NONE for Object, for an array, and for what is unknown.
uint32_t tl_required_name(const tl_type_system *system, uint32_t field);
