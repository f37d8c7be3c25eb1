// Adds stacks to a profile in batches, on another thread if there is one. Finding a stack among millions and
// storing it costs about as much as resolving it. The profile gets them in the order in which they came.
#pragma once

#include "model/profile.h"

typedef struct tl_stack_queue tl_stack_queue;

// The outermost frames of an earlier stack. Zeroed, it has none.
typedef struct {
    uint32_t stack, depth;
} tl_stack_root;

static inline void tl_copy_root(uint32_t *to, tl_stack from, uint32_t depth) {
    memcpy(to, from.frames + from.depth - depth, depth * sizeof *to);
}

// Until the queue is closed, nothing else may use the profile's stacks. NULL when there is no memory.
tl_stack_queue *tl_open_stack_queue(tl_arena *scratch, tl_profile *profile);
// Room for the `depth` frames at the leaf end of the next stack, which gets a provisional number. The rest is
// `root`, whose stack may have such a number too. NULL on failure.
uint32_t *tl_queue_stack(tl_stack_queue *queue, size_t depth, tl_stack_root root, uint32_t *number);
// Call it also after a failure.
bool tl_close_stack_queue(tl_stack_queue *queue);
// Once it is closed: the profile's stack for a provisional number. The stacks from before keep theirs.
uint32_t tl_queued_stack(const tl_stack_queue *queue, uint32_t number);
