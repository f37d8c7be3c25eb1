// The runtime's module events, which carry no description of their fields.
#pragma once

#include "model/module.h"
#include "readers/nettrace/nettrace.h"

bool tl_is_module_event(const tl_event_type *type);
// Appends the module that the event describes, unless the payload is too short. False when there is no
// memory.
bool tl_read_module_event(tl_arena *arena, const tl_event *event, tl_module_array *modules);
