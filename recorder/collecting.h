// Full collections without a heap walk. `work` is as in tl_session_plan.
#pragma once

#include "recorder/ipc/session.h"

// Sets one off, and counts the assemblies that are unloaded then and for `watch_ms` after it.
bool tl_collect(tl_diag *diag, const tl_target *target, int64_t work, int watch_ms,
                tl_session_progress *progress);

// The runtime lists the statics of every loaded assembly after a walk's collection. If that collection has
// just freed an assembly's statics, the runtime crashes (.NET 6 to 11). So this collects until nothing is
// left to unload, and adds the time to `pause`. It fails if assemblies keep going, unless told to `insist`.
bool tl_finish_unloading(tl_diag *diag, const tl_target *target, int64_t work, bool insist, int64_t *pause);
