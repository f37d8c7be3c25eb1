#include "base/pipeline.h"

enum {
    STACK_SIZE = 1 << 20
};

static void destroy(tl_pipeline *pipeline) {
    pthread_cond_destroy(&pipeline->changed);
    pthread_mutex_destroy(&pipeline->lock);
}

bool tl_pipeline_start(tl_arena *arena, tl_pipeline *pipeline, size_t capacity, void *(*work)(void *),
                       void *context) {
    uint8_t *bytes = tl_block_resize(arena, NULL, TL_PIPELINE_DEPTH, capacity);
    if (!bytes) return false;
    *pipeline = (tl_pipeline){
        .capacity = capacity, .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < TL_PIPELINE_DEPTH; i++) pipeline->chunks[i].bytes = bytes + i * capacity;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    bool started = pthread_create(&pipeline->thread, &attributes, work, context) == 0;
    pthread_attr_destroy(&attributes);
    if (started) return true;
    destroy(pipeline);
    return tl_fail(arena->diag, TL_ERROR_OUT_OF_MEMORY,
                   "cannot start a thread. Raise the memory or process limit.");
}

tl_chunk *tl_pipeline_claim(tl_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->closed && pipeline->sent - pipeline->received == TL_PIPELINE_DEPTH)
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    tl_chunk *chunk = pipeline->closed ? NULL : &pipeline->chunks[pipeline->sent % TL_PIPELINE_DEPTH];
    pthread_mutex_unlock(&pipeline->lock);
    if (chunk) chunk->size = 0;
    return chunk;
}

tl_chunk *tl_pipeline_receive(tl_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    while (!pipeline->closed && pipeline->sent == pipeline->received)
        pthread_cond_wait(&pipeline->changed, &pipeline->lock);
    bool drained = pipeline->sent == pipeline->received;
    tl_chunk *chunk = drained ? NULL : &pipeline->chunks[pipeline->received % TL_PIPELINE_DEPTH];
    pthread_mutex_unlock(&pipeline->lock);
    return chunk;
}

static void advance(tl_pipeline *pipeline, uint64_t *counter) {
    pthread_mutex_lock(&pipeline->lock);
    ++*counter;
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_signal(&pipeline->changed);
}

void tl_pipeline_send(tl_pipeline *pipeline) {
    advance(pipeline, &pipeline->sent);
}

void tl_pipeline_release(tl_pipeline *pipeline) {
    advance(pipeline, &pipeline->received);
}

void tl_pipeline_close(tl_pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    pipeline->closed = true;
    pthread_mutex_unlock(&pipeline->lock);
    pthread_cond_broadcast(&pipeline->changed);
}

void tl_pipeline_join(tl_pipeline *pipeline) {
    tl_pipeline_close(pipeline);
    pthread_join(pipeline->thread, NULL);
    destroy(pipeline);
}
