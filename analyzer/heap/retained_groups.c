// A group is *open* while the walk is below one of its instances, and retains the bytes that are visited
// meanwhile. So any part of the tree can be added up by itself, given the groups that are open above it. The
// children of an object that has thousands are put aside as a *batch*, and all threads share those.
#include "analyzer/heap/retained_groups.h"

#include "analyzer/heap/dominator_walk.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <string.h>

enum {
    LEAST_BATCH = 2048,
    SLICE = 128,                 // How many of a batch's objects a thread takes at a time.
    OBJECTS_PER_OPEN_GROUP = 16, // Keeps the cost of handing on the open groups small beside the batch's.
    LEAST_OBJECTS_PER_THREAD = 1 << 14
};

typedef struct {
    uint32_t *objects, count;
    uint32_t *open_groups, open_count;
    atomic_size_t taken;
} batch;
typedef TL_ARRAY(batch) batch_array;

typedef struct {
    double retained;
    uint32_t open_level; // Of its outermost open instance; 0 if there is none.
} group_total;

typedef struct {
    uint32_t group;
    double multiplier;
} reported_type;

// One thread's state. Its totals last through all the rounds.
typedef struct {
    tl_dominator_walk walk;
    group_total *groups;
    uint32_t *open, open_count; // Groups, from the outermost.
    batch_array put_aside;
} group_adder;

typedef struct {
    const reported_type *types;
    group_adder *adders;
    size_t adder_count;
    batch_array round;
} group_summation;

// Types of no group get a further one.
static reported_type *assign_groups(tl_arena *arena, const tl_heap *heap, const uint32_t *group_of_type,
                                    size_t group_count) {
    reported_type *types = TL_BLOCK(arena, reported_type, heap->reported.count);
    for (size_t i = 0; types && i < heap->reported.count; i++) {
        const tl_reported_type *reported = &heap->reported.items[i];
        uint32_t group =
            group_of_type && reported->type != TL_NONE ? group_of_type[reported->type] : reported->type;
        types[i] = (reported_type){(uint32_t)TL_MIN(group, group_count), reported->multiplier};
    }
    return types;
}

static bool put_aside(tl_arena *arena, group_adder *adder, const uint32_t *objects, uint32_t count,
                      uint32_t open_count) {
    batch aside = {.objects = tl_block_copy(arena, objects, count, sizeof *objects),
                   .count = count,
                   .open_groups = tl_block_copy(arena, adder->open, open_count, sizeof *adder->open),
                   .open_count = open_count};
    return aside.objects && aside.open_groups && TL_PUSH(arena, &adder->put_aside, aside);
}

// Visits all that waits, and adds its size to `total`. A group's total is lowered by the bytes so far when it
// opens, and raised by them when it closes.
static bool add_up_waiting(tl_arena *arena, const group_summation *summation, group_adder *adder,
                           double *total) {
    tl_dominator_walk walk = adder->walk;
    const tl_heap heap = *walk.tree.heap;
    group_total *groups = adder->groups;
    uint32_t *open = adder->open, open_count = adder->open_count;
    uint32_t least_batch = summation->adder_count > 1 ? LEAST_BATCH : UINT32_MAX;
    double bytes = 0;
    for (;;) {
        for (; open_count > adder->open_count && groups[open[open_count - 1]].open_level > walk.waiting_count;
             open_count--)
            groups[open[open_count - 1]] = (group_total){groups[open[open_count - 1]].retained + bytes, 0};
        if (!walk.waiting_count) break;
        tl_visit visit = tl_visit_waiting(&walk);
        reported_type type = summation->types[tl_object_reported(&heap, visit.object)];
        double own = (double)(int64_t)tl_object_size(&heap, visit.object) * type.multiplier;
        uint32_t children = walk.waiting_count - (visit.level - 1);
        group_total *group = &groups[type.group];
        if (!group->open_level && children) {
            *group = (group_total){group->retained - bytes, visit.level};
            open[open_count++] = type.group;
        } else if (!group->open_level) {
            group->retained += own;
        }
        bytes += own;
        if (!TL_UNLIKELY(children >= least_batch) || children / OBJECTS_PER_OPEN_GROUP < open_count) continue;
        walk.waiting_count -= children;
        if (!put_aside(arena, adder, walk.waiting + walk.waiting_count, children, open_count)) return false;
    }
    *total += bytes;
    return true;
}

static bool share_batch(tl_arena *arena, const group_summation *summation, group_adder *adder,
                        batch *shared) {
    double bytes = 0;
    adder->open_count = shared->open_count;
    for (uint32_t i = 0; i < shared->open_count; i++)
        adder->groups[adder->open[i] = shared->open_groups[i]].open_level = 1;
    for (size_t first; (first = atomic_fetch_add(&shared->taken, SLICE)) < shared->count;) {
        adder->walk.waiting_count = (uint32_t)TL_MIN(shared->count - first, SLICE);
        const uint32_t *slice = shared->objects + (shared->count - first - adder->walk.waiting_count);
        memcpy(adder->walk.waiting, slice, adder->walk.waiting_count * sizeof *slice);
        if (!add_up_waiting(arena, summation, adder, &bytes)) return false;
    }
    for (uint32_t i = 0; i < shared->open_count; i++)
        adder->groups[adder->open[i]] = (group_total){adder->groups[adder->open[i]].retained + bytes, 0};
    return true;
}

static bool share_round(void *context, size_t part, tl_arena *arena) {
    const group_summation *summation = context;
    TL_EACH(batch, shared, &summation->round) {
        if (!share_batch(arena, summation, &summation->adders[part], shared)) return false;
    }
    return true;
}

// The next round is what this one put aside.
static bool gather_round(tl_arena *arena, group_summation *summation) {
    TL_EACH(const batch, done, &summation->round) tl_block_free(arena, done->objects);
    summation->round.count = 0;
    for (size_t i = 0; i < summation->adder_count; i++) {
        TL_EACH(const batch, aside, &summation->adders[i].put_aside) {
            if (!TL_PUSH(arena, &summation->round, *aside)) return false;
        }
        TL_RELEASE(arena, &summation->adders[i].put_aside);
    }
    return true;
}

static bool add_up_reached(tl_arena *arena, group_summation *summation) {
    group_adder *first = summation->adders;
    if (!put_aside(arena, first, first->walk.waiting, first->walk.waiting_count, 0)) return false;
    while (gather_round(arena, summation) && summation->round.count)
        if (!tl_run_parts(arena, summation->adder_count, share_round, summation)) return false;
    return tl_ok(arena->diag);
}

static void add_up_unreached(const tl_dominators *tree, const reported_type *types, group_total *groups) {
    const tl_heap *heap = tree->heap;
    for (uint32_t object = 0;
         (object = tl_next_unreached(tree->marks, object, heap->object_count)) != TL_NONE; object++)
        groups[types[tl_object_reported(heap, object)].group].retained += tl_object_bytes(heap, object);
}

// Sums of estimates depend on their order, so those get one thread.
static bool make_adders(tl_arena *arena, const tl_dominators *tree, size_t group_count,
                        group_summation *summation) {
    const tl_heap *heap = tree->heap;
    summation->adder_count = heap->snapshot.estimated
                                 ? 1
                                 : tl_part_count(arena->diag, heap->object_count, LEAST_OBJECTS_PER_THREAD);
    summation->adders = TL_NEW(arena, group_adder, summation->adder_count);
    for (size_t i = 0; summation->adders && i < summation->adder_count; i++) {
        group_adder *adder = &summation->adders[i];
        if (!(adder->groups = TL_BLOCK(arena, group_total, group_count + 1)) ||
            !(adder->open = TL_BLOCK(arena, uint32_t, group_count + 1)) ||
            !tl_begin_dominator_walk(arena, tree, &adder->walk))
            return false;
    }
    return summation->adders != NULL;
}

double *tl_retained_by_group(tl_arena *arena, const tl_dominators *dominators, const uint32_t *group_of_type,
                             size_t group_count) {
    tl_arena scratch = tl_arena_new(arena->diag);
    double *retained = TL_NEW(arena, double, group_count);
    group_summation summation = {.types =
                                     assign_groups(&scratch, dominators->heap, group_of_type, group_count)};
    bool ok = retained && summation.types && make_adders(&scratch, dominators, group_count, &summation) &&
              add_up_reached(&scratch, &summation);
    if (ok) add_up_unreached(dominators, summation.types, summation.adders->groups);
    for (size_t i = 0; ok && i < summation.adder_count; i++)
        for (size_t group = 0; group < group_count; group++)
            retained[group] += summation.adders[i].groups[group].retained;
    tl_arena_free(&scratch);
    return ok ? retained : NULL;
}
