#include "analyzer/heap/dominator_batches.h"

#include "analyzer/heap/regions.h"
#include "base/parallel.h"

enum {
    SLICE = 128 // How many of a batch's objects a thread takes at a time.
};

typedef struct {
    tl_batch_array batches;
    tl_batch_work work;
    void *context;
} batch_round;

// Sums of estimates depend on their order, so those get one thread and no batches.
bool tl_make_batch_walkers(tl_arena *arena, const tl_dominators *tree, tl_batch_walkers *walkers) {
    const tl_heap *heap = tree->heap;
    bool is_exact = !heap->snapshot.estimated;
    size_t count = is_exact ? tl_part_count(arena->diag, heap->object_count, TL_LEAST_OBJECTS_IN_PART) : 1;
    *walkers = (tl_batch_walkers){TL_NEW(arena, tl_batch_walker, count), count};
    for (size_t i = 0; walkers->items && i < count; i++) {
        walkers->items[i].least_batch = is_exact ? TL_LEAST_ORDERED_BY_REGION : UINT32_MAX;
        if (!tl_begin_dominator_walk(arena, tree, &walkers->items[i].walk)) return false;
    }
    return walkers->items != NULL;
}

// Objects wait last first. A batch has them in the order in which they are to be visited.
static void copy_reversed(uint32_t *to, const uint32_t *from, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) to[i] = from[count - 1 - i];
}

static uint32_t *order_batch(tl_arena *arena, const tl_batch_walker *walker, const uint32_t *waiting,
                             uint32_t count) {
    if (count >= walker->least_batch)
        return tl_order_by_region(arena, walker->walk.tree.heap, waiting, count);
    uint32_t *objects = tl_block_to_fill(arena, count, sizeof *objects);
    if (objects) copy_reversed(objects, waiting, count);
    return objects;
}

bool tl_put_aside(tl_arena *arena, tl_batch_walker *walker, const uint32_t *objects, uint32_t count,
                  const uint32_t *open, uint32_t open_count) {
    tl_batch aside = {.objects = order_batch(arena, walker, objects, count),
                      .count = count,
                      .open = tl_block_copy(arena, open, open_count, sizeof *open),
                      .open_count = open_count};
    return aside.objects && aside.open && TL_PUSH(arena, &walker->put_aside, aside);
}

bool tl_take_slice(tl_batch *batch, tl_dominator_walk *walk) {
    size_t first = atomic_fetch_add(&batch->taken, SLICE);
    if (first >= batch->count) return false;
    walk->waiting_count = (uint32_t)TL_MIN(batch->count - first, SLICE);
    copy_reversed(walk->waiting, batch->objects + first, walk->waiting_count);
    return true;
}

static bool share_round(void *context, size_t part, tl_arena *arena) {
    const batch_round *round = context;
    TL_EACH(tl_batch, batch, &round->batches) {
        if (!round->work(round->context, part, arena, batch)) return false;
    }
    return true;
}

// The next round is what this one put aside.
static bool gather_round(tl_arena *arena, tl_batch_walkers walkers, tl_batch_array *batches) {
    TL_EACH(const tl_batch, done, batches) tl_block_free(arena, done->objects);
    batches->count = 0;
    TL_EACH(tl_batch_walker, walker, &walkers) {
        TL_EACH(const tl_batch, aside, &walker->put_aside) {
            if (!TL_PUSH(arena, batches, *aside)) return false;
        }
        TL_RELEASE(arena, &walker->put_aside);
    }
    return true;
}

bool tl_walk_in_batches(tl_arena *arena, tl_batch_walkers walkers, tl_batch_work work, void *context) {
    batch_round round = {.work = work, .context = context};
    tl_batch_walker *first = walkers.items;
    if (!tl_put_aside(arena, first, first->walk.waiting, first->walk.waiting_count, NULL, 0)) return false;
    while (gather_round(arena, walkers, &round.batches) && round.batches.count)
        if (!tl_run_parts(arena, walkers.count, share_round, &round)) return false;
    return tl_ok(arena->diag);
}
