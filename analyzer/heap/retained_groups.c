// A group is *open* while the walk is below one of its instances, and retains the bytes that are visited
// meanwhile. So any part of the tree can be added up by itself, given the groups that are open above it.
#include "analyzer/heap/retained_groups.h"

#include "analyzer/heap/dominator_batches.h"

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
    tl_batch_walker *walker;
    group_total *groups;
    uint32_t *open, open_count; // Groups, from the outermost.
} group_adder;

typedef struct {
    const reported_type *types;
    group_adder *adders;
    tl_batch_walkers walkers;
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

// Visits all that waits, and adds its size to `total`. A group's total is lowered by the bytes so far when it
// opens, and raised by them when it closes.
static bool add_up_waiting(tl_arena *arena, const group_summation *summation, group_adder *adder,
                           double *total) {
    tl_dominator_walk walk = adder->walker->walk;
    const tl_heap heap = *walk.tree.heap;
    group_total *groups = adder->groups;
    uint32_t *open = adder->open, open_count = adder->open_count;
    uint32_t least_batch = adder->walker->least_batch;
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
        if (!tl_is_worth_a_batch(least_batch, children, open_count)) continue;
        walk.waiting_count -= children;
        if (!tl_put_aside(arena, adder->walker, walk.waiting + walk.waiting_count, children, open,
                          open_count))
            return false;
    }
    *total += bytes;
    return true;
}

static bool share_batch(void *context, size_t thread, tl_arena *arena, tl_batch *shared) {
    const group_summation *summation = context;
    group_adder *adder = &summation->adders[thread];
    double bytes = 0;
    adder->open_count = shared->open_count;
    for (uint32_t i = 0; i < shared->open_count; i++)
        adder->groups[adder->open[i] = shared->open[i]].open_level = 1;
    while (tl_take_slice(shared, &adder->walker->walk))
        if (!add_up_waiting(arena, summation, adder, &bytes)) return false;
    for (uint32_t i = 0; i < shared->open_count; i++)
        adder->groups[adder->open[i]] = (group_total){adder->groups[adder->open[i]].retained + bytes, 0};
    return true;
}

static void add_up_unreached(const tl_dominators *tree, const reported_type *types, group_total *groups) {
    const tl_heap *heap = tree->heap;
    for (uint32_t object = 0;
         (object = tl_next_unreached(tree->marks, object, heap->object_count)) != TL_NONE; object++)
        groups[types[tl_object_reported(heap, object)].group].retained += tl_object_bytes(heap, object);
}

static bool make_adders(tl_arena *arena, const tl_dominators *tree, size_t group_count,
                        group_summation *summation) {
    if (!tl_make_batch_walkers(arena, tree, &summation->walkers)) return false;
    summation->adders = TL_NEW(arena, group_adder, summation->walkers.count);
    for (size_t i = 0; summation->adders && i < summation->walkers.count; i++) {
        group_adder *adder = &summation->adders[i];
        adder->walker = &summation->walkers.items[i];
        if (!(adder->groups = TL_BLOCK(arena, group_total, group_count + 1)) ||
            !(adder->open = TL_BLOCK(arena, uint32_t, group_count + 1)))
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
              tl_walk_in_batches(&scratch, summation.walkers, share_batch, &summation);
    if (ok) add_up_unreached(dominators, summation.types, summation.adders->groups);
    for (size_t i = 0; ok && i < summation.walkers.count; i++)
        for (size_t group = 0; group < group_count; group++)
            retained[group] += summation.adders[i].groups[group].retained;
    tl_arena_free(&scratch);
    return ok ? retained : NULL;
}
