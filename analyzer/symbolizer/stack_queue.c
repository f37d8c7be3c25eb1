#include "analyzer/symbolizer/stack_queue.h"

#include "base/parallel.h"
#include "base/pipeline.h"

enum {
    BATCH_FRAMES = 1 << 15,
    STACKS_AT_ONCE = 16
};

// What the adding thread works on.
typedef struct {
    tl_diag diag;
    tl_arena arena;
    tl_intern_table stacks;
    tl_u32_array numbers; // In the profile, by provisional number.
} stack_adder;

struct tl_stack_queue {
    tl_arena *scratch;
    tl_profile *profile;
    uint32_t first, next;                    // Provisional numbers.
    tl_u32_array batches[TL_PIPELINE_DEPTH]; // Each stack is its depth, and then its frames.
    tl_u32_array filling;                    // The latest batch, which joins those when it is full.
    bool has_thread, has_tried_thread;
    tl_pipeline pipeline;
    char apart[128]; // Keeps the two threads out of one cache line.
    stack_adder adder;
};

// Hashes some stacks first, so that their slots are fetched together. Returns the next stack.
static const uint32_t *add_some(stack_adder *adder, const uint32_t *first, const uint32_t *end) {
    uint32_t hashes[STACKS_AT_ONCE];
    size_t count = 0;
    for (const uint32_t *at = first; at < end && count < STACKS_AT_ONCE; at += *at + 1, count++) {
        hashes[count] = tl_intern_hash(at + 1, *at * sizeof *at);
        if (adder->stacks.by_hash.slots)
            __builtin_prefetch(tl_first_slot(&adder->stacks.by_hash, hashes[count]));
    }
    for (size_t i = 0; i < count; i++, first += *first + 1) {
        uint32_t stack =
            tl_intern_hashed(&adder->arena, &adder->stacks, first + 1, *first * sizeof *first, hashes[i]);
        if (stack == TL_NONE || !TL_PUSH(&adder->arena, &adder->numbers, stack)) return end;
    }
    return first;
}

static void add_batch(stack_adder *adder, tl_u32_array batch) {
    for (size_t done = 0; done < batch.count && tl_ok(&adder->diag);)
        done = (size_t)(add_some(adder, batch.items + done, batch.items + batch.count) - batch.items);
}

static void *add_batches(void *context) {
    tl_stack_queue *queue = context;
    for (const tl_chunk *chunk; (chunk = tl_pipeline_receive(&queue->pipeline));) {
        add_batch(&queue->adder, queue->batches[chunk - queue->pipeline.chunks]);
        tl_pipeline_release(&queue->pipeline);
    }
    return NULL;
}

// Without a thread the work is only slower, so failing to start one is no error.
static bool start_thread(tl_stack_queue *queue) {
    if (tl_thread_count(queue->scratch->diag) < 2) return false;
    tl_diag ignored = {0};
    tl_arena memory = tl_arena_new(&ignored);
    bool has_started = tl_pipeline_start(&memory, &queue->pipeline, 1, add_batches, queue);
    tl_arena_adopt(queue->scratch, &memory);
    return has_started;
}

static void hand_over(tl_stack_queue *queue) {
    tl_u32_array full = queue->filling;
    if (queue->has_thread) {
        tl_u32_array *place = &queue->batches[tl_pipeline_claim(&queue->pipeline) - queue->pipeline.chunks];
        queue->filling = *place;
        *place = full;
        tl_pipeline_send(&queue->pipeline);
    } else {
        add_batch(&queue->adder, full);
    }
    queue->filling.count = 0;
}

tl_stack_queue *tl_open_stack_queue(tl_arena *scratch, tl_profile *profile) {
    tl_stack_queue *queue = TL_NEW(scratch, tl_stack_queue, 1);
    if (!queue) return NULL;
    uint32_t count = (uint32_t)tl_profile_stack_count(profile);
    *queue = (tl_stack_queue){scratch, profile, count, count, .adder.stacks = profile->stacks};
    queue->adder.arena = tl_arena_new(&queue->adder.diag);
    tl_block_move(profile->arena, &queue->adder.arena, profile->stacks.entries.items);
    tl_block_move(profile->arena, &queue->adder.arena, profile->stacks.by_hash.slots);
    return queue;
}

uint32_t *tl_queue_stack(tl_stack_queue *queue, size_t depth, uint32_t *number) {
    if (queue->filling.count + depth >= BATCH_FRAMES) {
        if (!queue->has_tried_thread) queue->has_thread = start_thread(queue);
        queue->has_tried_thread = true;
        hand_over(queue);
    }
    if (queue->next == TL_NONE - 1) tl_out_of_memory(queue->scratch->diag);
    if (queue->next == TL_NONE - 1 || !TL_RESERVE(queue->scratch, &queue->filling, depth + 1)) return NULL;
    uint32_t *stack = queue->filling.items + queue->filling.count;
    queue->filling.count += depth + 1;
    *stack = (uint32_t)depth;
    *number = queue->next++;
    return stack + 1;
}

bool tl_close_stack_queue(tl_stack_queue *queue) {
    stack_adder *adder = &queue->adder;
    hand_over(queue);
    if (queue->has_thread) tl_pipeline_join(&queue->pipeline);
    queue->profile->stacks = adder->stacks;
    tl_block_move(&adder->arena, queue->scratch, adder->numbers.items);
    tl_arena_adopt(queue->profile->arena, &adder->arena);
    if (!tl_ok(&adder->diag)) tl_fail(queue->scratch->diag, adder->diag.error, "%s", adder->diag.message);
    return tl_ok(queue->scratch->diag);
}

uint32_t tl_queued_stack(const tl_stack_queue *queue, uint32_t number) {
    return number < queue->first ? number : queue->adder.numbers.items[number - queue->first];
}
