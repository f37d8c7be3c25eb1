// A holder is *open* while the walk is below it, and retains the bytes that are visited meanwhile. Those of a
// batch are visited after its holders have closed, and are added to them at the end.
#include "analyzer/heap/retained_objects.h"

#include "analyzer/heap/dominator_batches.h"

typedef struct {
    uint32_t level, object;
    double bytes_before;
} open_holder;

typedef struct {
    const uint32_t *holders;
    uint32_t count;
    double bytes;
} late_amount;

// One thread's state. Its arrays are in an arena of its own, since they grow in one round after another.
typedef struct {
    tl_diag diag;
    tl_arena arena;
    tl_batch_walker *walker;
    TL_ARRAY(open_holder) open;
    tl_u32_array holders;
    TL_ARRAY(late_amount) late;
    double bytes, chosen_bytes; // All that it has visited, and that under a chosen object.
} object_adder;

typedef struct {
    const tl_heap *heap;
    const bool *chosen;
    double *retained;
    object_adder *adders;
} object_summation;

static bool is_chosen(const object_summation *summation, uint32_t object) {
    return summation->chosen[tl_object_type(summation->heap, object)];
}

static bool put_aside(tl_arena *arena, object_adder *adder, const tl_batch *within, const uint32_t *children,
                      uint32_t count) {
    tl_u32_array *holders = &adder->holders;
    holders->count = 0;
    if (!TL_RESERVE(&adder->arena, holders, within->open_count + adder->open.count)) return false;
    for (uint32_t i = 0; i < within->open_count; i++) holders->items[holders->count++] = within->open[i];
    TL_EACH(const open_holder, holder, &adder->open) holders->items[holders->count++] = holder->object;
    return tl_put_aside(arena, adder->walker, children, count, holders->items, (uint32_t)holders->count);
}

// Visits all that waits. `chosen_level` is that of the outermost open holder that is chosen, or 0.
static bool add_up_waiting(tl_arena *arena, object_summation summation, object_adder *adder,
                           const tl_batch *batch, uint32_t chosen_level) {
    tl_dominator_walk walk = adder->walker->walk;
    const uint32_t least_batch = adder->walker->least_batch;
    double bytes = adder->bytes, chosen_bytes = adder->chosen_bytes;
    for (;;) {
        for (; adder->open.count && TL_LAST(&adder->open).level > walk.waiting_count; adder->open.count--)
            summation.retained[TL_LAST(&adder->open).object] = bytes - TL_LAST(&adder->open).bytes_before;
        if (!walk.waiting_count) break;
        tl_visit visit = tl_visit_waiting(&walk);
        uint32_t children = walk.waiting_count - (visit.level - 1);
        double own = summation.retained[visit.object] = tl_object_bytes(summation.heap, visit.object);
        if (!chosen_level || chosen_level > visit.level)
            chosen_level = is_chosen(&summation, visit.object) ? visit.level : 0;
        if (chosen_level) chosen_bytes += own;
        if (children &&
            !TL_PUSH(&adder->arena, &adder->open, (open_holder){visit.level, visit.object, bytes}))
            return false;
        bytes += own;
        if (!tl_is_worth_a_batch(least_batch, children, batch->open_count + adder->open.count)) continue;
        walk.waiting_count -= children;
        if (!put_aside(arena, adder, batch, walk.waiting + walk.waiting_count, children)) return false;
    }
    adder->bytes = bytes;
    adder->chosen_bytes = chosen_bytes;
    return true;
}

static bool share_batch(void *context, size_t thread, tl_arena *arena, tl_batch *batch) {
    const object_summation *summation = context;
    object_adder *adder = &summation->adders[thread];
    double before = adder->bytes;
    bool is_under_chosen = false, ok = true;
    for (uint32_t i = 0; i < batch->open_count; i++) is_under_chosen |= is_chosen(summation, batch->open[i]);
    while (ok && tl_take_slice(batch, &adder->walker->walk))
        ok = add_up_waiting(arena, *summation, adder, batch, is_under_chosen);
    late_amount late = {batch->open, batch->open_count, adder->bytes - before};
    return (ok && TL_PUSH(&adder->arena, &adder->late, late)) || tl_out_of_memory(arena->diag);
}

// Returns the bytes under chosen objects.
static double finish_adder(const object_summation *summation, object_adder *adder) {
    TL_EACH(const late_amount, late, &adder->late) {
        for (uint32_t i = 0; i < late->count; i++) summation->retained[late->holders[i]] += late->bytes;
    }
    tl_arena_free(&adder->arena);
    return adder->chosen_bytes;
}

static bool add_up_reached(tl_arena *scratch, const tl_dominators *tree, object_summation summation,
                           double *together) {
    tl_batch_walkers walkers;
    if (!tl_make_batch_walkers(scratch, tree, &walkers) ||
        !(summation.adders = TL_NEW(scratch, object_adder, walkers.count)))
        return false;
    for (size_t i = 0; i < walkers.count; i++) {
        summation.adders[i].arena = tl_arena_new(&summation.adders[i].diag);
        summation.adders[i].walker = &walkers.items[i];
    }
    bool ok = tl_walk_in_batches(scratch, walkers, share_batch, &summation);
    for (size_t i = 0; i < walkers.count; i++) *together += finish_adder(&summation, &summation.adders[i]);
    return ok;
}

static void add_up_unreached(const tl_dominators *tree, const object_summation *summation, double *together) {
    for (uint32_t object = 0;
         (object = tl_next_unreached(tree->marks, object, tree->heap->object_count)) != TL_NONE; object++) {
        summation->retained[object] = tl_object_bytes(tree->heap, object);
        if (is_chosen(summation, object)) *together += summation->retained[object];
    }
}

double *tl_retained_by_object(tl_arena *arena, const tl_dominators *dominators, const bool *chosen,
                              double *together) {
    tl_arena scratch = tl_arena_new(arena->diag);
    object_summation summation = {dominators->heap, chosen,
                                  .retained = TL_BLOCK(arena, double, dominators->heap->object_count)};
    *together = 0;
    bool ok = summation.retained && add_up_reached(&scratch, dominators, summation, together);
    if (ok) add_up_unreached(dominators, &summation, together);
    tl_arena_free(&scratch);
    return ok ? summation.retained : NULL;
}
