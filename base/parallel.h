// Work in numbered parts, on several threads. The result must not depend on how many there are: give each
// part its own output, and combine the outputs in the parts' order.
#pragma once

#include "base/arena.h"

enum {
    TL_MOST_THREADS = 64
};

// How many threads may work at once, the caller's included: the diag's `threads`, or else one for each core.
size_t tl_thread_count(const tl_diag *diag);

// `arena` is the thread's own, and so is its diag, which takes errors but no warnings.
typedef bool (*tl_part_work)(void *context, size_t part, tl_arena *arena);

// Runs the parts from 0 to `count` - 1, begun in that order, and waits for them. What they allocated then
// belongs to `arena`. If some fail, later ones may be left out, and the error is that of the first.
// A thread takes some 50 µs to start, so small work should be one part. If none can start, the caller does it
// all.
bool tl_run_parts(tl_arena *arena, size_t count, tl_part_work work, void *context);

// How many parts to cut `items` into: one for each thread, but none of fewer than `least` items.
size_t tl_part_count(const tl_diag *diag, size_t items, size_t least);

// Where a part begins when `items` are cut evenly. It ends where the next begins.
static inline size_t tl_part_start(size_t items, size_t parts, size_t part) {
    return (size_t)((uint64_t)items * part / parts);
}
