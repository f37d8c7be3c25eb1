// The events of the runtime, rundown and sampler providers, whose metadata holds neither name nor fields.
#pragma once

#include "model/capture.h"

// `fields` is a list of words:
//   Name:type                 a field; the type is u32 if left out, and layout.c lists the others
//   Name=Zero,One             with names for its values
//   Name*Count:type           an array, as long as the earlier field Count says
//   Name*Count:{ ... }        an array of structs
//   ?Name                     a field that only 64-bit runtimes write
//   v2                        what follows was added in version 2
typedef struct {
    uint16_t id, first_version;
    const char *name, *fields;
} tl_builtin_event;

// NULL when the event is not known.
const tl_builtin_event *tl_find_builtin_event(tl_provider provider, uint32_t id, uint32_t version);
