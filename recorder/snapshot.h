// Takes a heap snapshot: a full collection in the target, during which the runtime reports every object.
#pragma once

#include "recorder/recording/recording.h"

typedef struct {
    const char *path;
    uint64_t objects, bytes;
    int64_t pause; // About how long the program stood still, in nanoseconds.
} tl_taken_snapshot;

// Adds it to the recording only if it is whole. `buffer_size` limits the memory that the walk may take in the
// target; 0 is what the machine and the target's control groups can spare.
bool tl_take_snapshot(tl_arena *arena, const tl_target *target, tl_recording *recording, int64_t buffer_size,
                      tl_taken_snapshot *snapshot);
