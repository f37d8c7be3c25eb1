// Takes a heap snapshot: a full collection in the target, during which the runtime reports every object.
#pragma once

#include "recorder/recording/recording.h"

typedef struct {
    const char *path;
    uint64_t objects, bytes;
    int64_t pause;          // About how long its collections stopped the program, in nanoseconds.
    bool has_ended_process; // Or may have: it did not exit in the ordinary way meanwhile.
} tl_taken_snapshot;

typedef struct {
    // The memory that the walk may take in the target; 0 is what the machine and its control groups can
    // spare.
    int64_t buffer_size;
    bool insist; // Even of a program that the walk may crash or stall.
} tl_snapshot_limits;

// Adds it to the recording only if it is whole. The error is PROCESS_NOT_FOUND if the process has ended.
bool tl_take_snapshot(tl_arena *arena, const tl_target *target, tl_recording *recording,
                      tl_snapshot_limits options, tl_taken_snapshot *snapshot);
