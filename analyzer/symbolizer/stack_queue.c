#include "analyzer/symbolizer/stack_queue.h"

#include "base/parallel.h"
#include "base/pipeline.h"

enum {
    BATCH_FRAMES = 1 << 14,
    PREFETCHED_FRAMES = 128,
    STACKS_AT_ONCE = 16
};

// In a batch, each stack is these numbers, and then the frames at its leaf end.
enum {
    LEAF_DEPTH,
    ROOT_STACK,
    ROOT_DEPTH,
    HEADER_SIZE
};

// What the adding thread works on.
typedef struct {
    tl_diag diag;
    tl_arena arena;
    tl_intern_table stacks;
    uint32_t first;       // The lowest provisional number.
    tl_u32_array numbers; // In the profile, by provisional number.
    // The stacks in hand, whole and one after the other.
    tl_u32_array frames;
    size_t starts[STACKS_AT_ONCE + 1];
} stack_adder;

struct tl_stack_queue {
    tl_arena *scratch;
    tl_profile *profile;
    uint32_t next; // A provisional number.
    tl_u32_array batches[TL_PIPELINE_DEPTH];
    tl_u32_array filling; // The latest batch, which joins those when it is full.
    bool has_thread, has_tried_thread;
    tl_pipeline pipeline;
    char apart[128]; // Keeps the two threads out of one cache line.
    stack_adder adder;
};

static uint32_t number_in_profile(const stack_adder *adder, uint32_t number) {
    return number < adder->first ? number : adder->numbers.items[number - adder->first];
}

static tl_stack stack_in_hand(const stack_adder *adder, size_t index) {
    return (tl_stack){adder->frames.items + adder->starts[index],
                      (uint32_t)(adder->starts[index + 1] - adder->starts[index])};
}

static tl_stack earlier_stack(const stack_adder *adder, uint32_t number) {
    size_t added = adder->first + adder->numbers.count;
    return number < added ? tl_interned_stack(&adder->stacks, number_in_profile(adder, number))
                          : stack_in_hand(adder, number - added);
}

static bool take_in_hand(stack_adder *adder, const uint32_t *queued, size_t index) {
    size_t depth = (size_t)queued[LEAF_DEPTH] + queued[ROOT_DEPTH];
    if (!TL_RESERVE(&adder->arena, &adder->frames, depth)) return false;
    uint32_t *frames = adder->frames.items + adder->frames.count;
    memcpy(frames, queued + HEADER_SIZE, queued[LEAF_DEPTH] * sizeof *frames);
    if (queued[ROOT_DEPTH])
        tl_copy_root(frames + queued[LEAF_DEPTH], earlier_stack(adder, queued[ROOT_STACK]),
                     queued[ROOT_DEPTH]);
    adder->starts[index + 1] = adder->frames.count += depth;
    return true;
}

// Hashes some stacks first, so that their slots are fetched together. Returns the next stack.
static const uint32_t *add_some(stack_adder *adder, const uint32_t *next, const uint32_t *end) {
    uint32_t hashes[STACKS_AT_ONCE];
    size_t count = adder->frames.count = 0;
    for (; next < end && count < STACKS_AT_ONCE; next += HEADER_SIZE + next[LEAF_DEPTH])
        if (!take_in_hand(adder, next, count++)) return end;
    for (size_t i = 0; i < count; i++) {
        tl_stack stack = stack_in_hand(adder, i);
        hashes[i] = tl_intern_hash(stack.frames, stack.depth * sizeof *stack.frames);
        if (adder->stacks.by_hash.slots) __builtin_prefetch(tl_first_slot(&adder->stacks.by_hash, hashes[i]));
    }
    for (size_t i = 0; i < count; i++) {
        tl_stack stack = stack_in_hand(adder, i);
        uint32_t number = tl_intern_hashed(&adder->arena, &adder->stacks, stack.frames,
                                           stack.depth * sizeof *stack.frames, hashes[i]);
        if (number == TL_NONE || !TL_PUSH(&adder->arena, &adder->numbers, number)) return end;
    }
    return next;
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
    *queue = (tl_stack_queue){scratch, profile, count, .adder = {.stacks = profile->stacks, .first = count}};
    queue->adder.arena = tl_arena_new(&queue->adder.diag);
    tl_block_move(profile->arena, &queue->adder.arena, profile->stacks.entries.items);
    tl_block_move(profile->arena, &queue->adder.arena, profile->stacks.by_hash.slots);
    return queue;
}

uint32_t *tl_queue_stack(tl_stack_queue *queue, size_t depth, tl_stack_root root, uint32_t *number) {
    if (queue->filling.count + depth >= BATCH_FRAMES) {
        if (!queue->has_tried_thread) queue->has_thread = start_thread(queue);
        queue->has_tried_thread = true;
        hand_over(queue);
    }
    if (queue->next == TL_NONE - 1) tl_out_of_memory(queue->scratch->diag);
    if (queue->next == TL_NONE - 1 || !TL_RESERVE(queue->scratch, &queue->filling, HEADER_SIZE + depth))
        return NULL;
    uint32_t *stack = queue->filling.items + queue->filling.count;
    // The other thread has had this memory last.
    __builtin_prefetch(
        queue->filling.items + TL_MIN(queue->filling.count + PREFETCHED_FRAMES, queue->filling.capacity), 1);
    queue->filling.count += HEADER_SIZE + depth;
    stack[LEAF_DEPTH] = (uint32_t)depth;
    stack[ROOT_STACK] = root.stack;
    stack[ROOT_DEPTH] = root.depth;
    *number = queue->next++;
    return stack + HEADER_SIZE;
}

bool tl_close_stack_queue(tl_stack_queue *queue) {
    stack_adder *adder = &queue->adder;
    hand_over(queue);
    if (queue->has_thread) tl_pipeline_join(&queue->pipeline);
    queue->profile->stacks = adder->stacks;
    TL_RELEASE(&adder->arena, &adder->frames);
    tl_block_move(&adder->arena, queue->scratch, adder->numbers.items);
    tl_arena_adopt(queue->profile->arena, &adder->arena);
    if (!tl_ok(&adder->diag)) tl_fail(queue->scratch->diag, adder->diag.error, "%s", adder->diag.message);
    return tl_ok(queue->scratch->diag);
}

uint32_t tl_queued_stack(const tl_stack_queue *queue, uint32_t number) {
    return number_in_profile(&queue->adder, number);
}
