// Makes a heap walk safe for a program that unloads code, such as a plugin host.
//
// The runtime lists the statics of every loaded assembly after the walk's collection. If that collection has
// just freed an assembly's statics, the runtime crashes (.NET 6 to 11). So collections without a walk come
// first, until nothing is left to unload.
#pragma once

#include "recorder/ipc/session.h"

// Fails if assemblies keep being unloaded, unless told to `insist`. Adds the time of its collections to
// `pause`. `work` is as in tl_session_plan.
bool tl_finish_unloading(tl_diag *diag, const tl_target *target, int64_t work, bool insist, int64_t *pause);
