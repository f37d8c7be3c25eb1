// Shares a walk of the dominator tree among threads. The children of an object that has thousands are put
// aside as a *batch*, and in the next round all threads take slices of it.
#pragma once

#include "analyzer/heap/dominator_walk.h"

#include <stdatomic.h>

typedef struct {
    uint32_t *objects, count;
    uint32_t *open, open_count; // What the caller had open above them.
    atomic_size_t taken;
} tl_batch;
typedef TL_ARRAY(tl_batch) tl_batch_array;

// One for each thread.
typedef struct {
    tl_dominator_walk walk;
    uint32_t least_batch;
    tl_batch_array put_aside;
} tl_batch_walker;

typedef struct {
    tl_batch_walker *items;
    size_t count;
} tl_batch_walkers;

bool tl_make_batch_walkers(tl_arena *arena, const tl_dominators *tree, tl_batch_walkers *walkers);

// Each thread is given each batch, and visits the slices that it can take.
typedef bool (*tl_batch_work)(void *context, size_t thread, tl_arena *arena, tl_batch *batch);
// Covers the objects that some root reaches.
bool tl_walk_in_batches(tl_arena *arena, tl_batch_walkers walkers, tl_batch_work work, void *context);
// Makes some more of the batch's objects wait in the walk. False when none are left.
bool tl_take_slice(tl_batch *batch, tl_dominator_walk *walk);

// Handing on what is open must cost little beside the batch.
static inline bool tl_is_worth_a_batch(uint32_t least_batch, uint32_t children, size_t open_count) {
    const uint32_t children_per_open = 16;
    return TL_UNLIKELY(children >= least_batch) && children / children_per_open >= open_count;
}

// Copies both lists. Many objects are put in the order of their regions.
bool tl_put_aside(tl_arena *arena, tl_batch_walker *walker, const uint32_t *objects, uint32_t count,
                  const uint32_t *open, uint32_t open_count);
