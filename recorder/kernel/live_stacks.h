// The stacks of a running process as they are now, which is a few milliseconds after a sample. Their outer
// frames are most often still those of the sample. Reading does not stop or change the process.
#pragma once

#include "base/arena.h"
#include "base/cursor.h"

enum {
    TL_LIVE_STACK_SLOTS = 4
};

// Zero it but for the first two fields.
typedef struct {
    tl_arena *arena;
    int pid;
    bool is_denied; // It takes the right to debug the process.
    unsigned next_slot;
    struct {
        uint8_t *bytes;
        uint64_t start;
        size_t size;
    } slots[TL_LIVE_STACK_SLOTS];
} tl_live_stacks;

// The memory from `address` up; empty if it cannot be read. Valid until the next call.
tl_bytes tl_read_live_stack(tl_live_stacks *stacks, uint64_t address);
// Makes later calls read the process again.
void tl_forget_live_stacks(tl_live_stacks *stacks);
