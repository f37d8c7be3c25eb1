// Which objects a field can hold.
#pragma once

#include "analyzer/fields/type_system.h"

// False only if no field of the type `field` can refer to an object of the type `object`. In doubt it is
// true, since ruling out the right field would give a reference the wrong name.
bool tl_term_fits(tl_type_system *system, uint32_t object, uint32_t field);
