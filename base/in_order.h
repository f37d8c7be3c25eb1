// Work on a sequence of pieces, of which only the middle step can overlap. Each thread takes a piece,
// prepares it, and waits for its turn to commit it. So a piece stays in the cache of the core that works on
// it.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `thread` counts from 0, which is the caller's.
typedef struct {
    void *context;
    bool (*take)(void *context, size_t thread);    // One thread at a time. False when nothing is left.
    void (*prepare)(void *context, size_t thread); // Beside any other step.
    // One thread at a time, in the order of taking, and beside the other two steps. False ends the work.
    bool (*commit)(void *context, size_t thread);
} tl_ordered_work;

// Returns when the work has ended. If no thread can start, the caller does it all.
void tl_run_in_order(const tl_ordered_work *work, size_t threads);
