// Adds stacks to a profile in batches, on another thread if there is one. Finding a stack among millions and
// storing it costs about as much as resolving it. The profile gets them in the order in which they came.
#pragma once

#include "model/profile.h"

typedef struct tl_stack_queue tl_stack_queue;

// Until the queue is closed, nothing else may use the profile's stacks. NULL when there is no memory.
tl_stack_queue *tl_open_stack_queue(tl_arena *scratch, tl_profile *profile);
// Room for the frames of the next stack, which gets a provisional number. NULL on failure.
uint32_t *tl_queue_stack(tl_stack_queue *queue, size_t depth, uint32_t *number);
// Call it also after a failure.
bool tl_close_stack_queue(tl_stack_queue *queue);
// Once it is closed: the profile's stack for a provisional number. The stacks from before keep theirs.
uint32_t tl_queued_stack(const tl_stack_queue *queue, uint32_t number);
