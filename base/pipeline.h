// Hands buffers from one thread to another, in order, so that (de)compression runs beside the main work.
#pragma once

#include "base/arena.h"
#include "base/os/thread.h"

enum {
    TL_PIPELINE_DEPTH = 4
};

typedef struct {
    uint8_t *bytes;
    size_t size;
} tl_chunk;

typedef struct {
    tl_chunk chunks[TL_PIPELINE_DEPTH];
    size_t capacity; // Of each chunk.
    uint64_t sent, received;
    bool closed;
    tl_os_monitor *monitor;
    tl_os_thread *thread;
} tl_pipeline;

// Runs `work` on a new thread, which may be either end. The pipeline must not move until it is joined.
bool tl_pipeline_start(tl_arena *arena, tl_pipeline *pipeline, size_t capacity, void *(*work)(void *),
                       void *context);

// The producer waits for an empty chunk (NULL once closed), fills it and sends it.
tl_chunk *tl_pipeline_claim(tl_pipeline *pipeline);
void tl_pipeline_send(tl_pipeline *pipeline);
// The consumer waits for a full chunk (NULL once closed and drained), uses it and releases it.
tl_chunk *tl_pipeline_receive(tl_pipeline *pipeline);
void tl_pipeline_release(tl_pipeline *pipeline);

// Either end closes when it is done or has failed.
void tl_pipeline_close(tl_pipeline *pipeline);
// Closes, and waits for the thread.
void tl_pipeline_join(tl_pipeline *pipeline);
