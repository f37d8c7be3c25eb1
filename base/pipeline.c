#include "base/pipeline.h"

bool tl_pipeline_start(tl_arena *arena, tl_pipeline *pipeline, size_t capacity, void *(*work)(void *),
                       void *context) {
    uint8_t *bytes = tl_block_resize(arena, NULL, TL_PIPELINE_DEPTH, capacity);
    if (!bytes) return false;
    *pipeline = (tl_pipeline){.capacity = capacity, .monitor = tl_os_new_monitor()};
    for (size_t i = 0; i < TL_PIPELINE_DEPTH; i++) pipeline->chunks[i].bytes = bytes + i * capacity;
    if (pipeline->monitor) pipeline->thread = tl_os_start_thread(work, context);
    if (pipeline->thread) return true;
    tl_os_free_monitor(pipeline->monitor);
    return tl_fail(arena->diag, TL_ERROR_OUT_OF_MEMORY,
                   "cannot start a thread. Raise the memory or process limit.");
}

tl_chunk *tl_pipeline_claim(tl_pipeline *pipeline) {
    tl_os_lock(pipeline->monitor);
    while (!pipeline->closed && pipeline->sent - pipeline->received == TL_PIPELINE_DEPTH)
        tl_os_wait(pipeline->monitor);
    tl_chunk *chunk = pipeline->closed ? NULL : &pipeline->chunks[pipeline->sent % TL_PIPELINE_DEPTH];
    tl_os_unlock(pipeline->monitor);
    if (chunk) chunk->size = 0;
    return chunk;
}

tl_chunk *tl_pipeline_receive(tl_pipeline *pipeline) {
    tl_os_lock(pipeline->monitor);
    while (!pipeline->closed && pipeline->sent == pipeline->received) tl_os_wait(pipeline->monitor);
    bool drained = pipeline->sent == pipeline->received;
    tl_chunk *chunk = drained ? NULL : &pipeline->chunks[pipeline->received % TL_PIPELINE_DEPTH];
    tl_os_unlock(pipeline->monitor);
    return chunk;
}

static void advance(tl_pipeline *pipeline, uint64_t *counter) {
    tl_os_lock(pipeline->monitor);
    ++*counter;
    tl_os_unlock(pipeline->monitor);
    tl_os_wake_all(pipeline->monitor);
}

void tl_pipeline_send(tl_pipeline *pipeline) {
    advance(pipeline, &pipeline->sent);
}

void tl_pipeline_release(tl_pipeline *pipeline) {
    advance(pipeline, &pipeline->received);
}

void tl_pipeline_close(tl_pipeline *pipeline) {
    tl_os_lock(pipeline->monitor);
    pipeline->closed = true;
    tl_os_unlock(pipeline->monitor);
    tl_os_wake_all(pipeline->monitor);
}

void tl_pipeline_join(tl_pipeline *pipeline) {
    tl_pipeline_close(pipeline);
    tl_os_join(pipeline->thread);
    tl_os_free_monitor(pipeline->monitor);
}
