#include "analyzer/heap/dominator_walk.h"

bool tl_begin_dominator_walk(tl_arena *arena, const tl_dominators *dominators, tl_dominator_walk *walk) {
    uint32_t objects = dominators->heap->object_count;
    // The pages that are not needed are never touched.
    *walk = (tl_dominator_walk){.tree = *dominators,
                                .waiting = tl_block_resize(arena, NULL, (size_t)objects + 1, sizeof(uint32_t))};
    if (walk->waiting) tl_wait_for_listed(walk, objects);
    return walk->waiting != NULL;
}

uint32_t tl_next_unreached(const tl_dominators *dominators, uint32_t from) {
    for (uint64_t object = from; object < dominators->heap->object_count; object = object / 64 * 64 + 64) {
        uint64_t missing = ~dominators->reached[object / 64] >> object % 64;
        if (!missing) continue;
        object += tl_lowest_bit(missing);
        return object < dominators->heap->object_count ? (uint32_t)object : TL_NONE;
    }
    return TL_NONE;
}

// An object whose retained objects are being visited.
typedef struct {
    uint32_t level, key;
    double bytes_before;
} open_holder;

static uint32_t *groups_of_reported(tl_arena *arena, const tl_heap *heap, const uint32_t *group_of_type) {
    uint32_t *groups = TL_BLOCK(arena, uint32_t, heap->reported.count);
    for (size_t i = 0; groups && i < heap->reported.count; i++) {
        uint32_t type = heap->reported.items[i].type;
        groups[i] = group_of_type && type != TL_NONE ? group_of_type[type] : type;
    }
    return groups;
}

// `open` has room for a holder of each group, after a first that is never closed.
static void add_up_groups(tl_dominator_walk walk, const uint32_t *groups, bool *is_open, open_holder *open,
                          double *retained) {
    const tl_heap *heap = walk.tree.heap;
    double bytes = 0;
    for (bool has_more = true; has_more;) {
        tl_visit visit;
        has_more = tl_visit_next(&walk, &visit);
        for (; open->level > visit.level; open--) {
            retained[open->key] += bytes - open->bytes_before;
            is_open[open->key] = false;
        }
        if (!has_more) break;
        uint32_t group = groups[heap->object_types[visit.object]];
        if (group != TL_NONE && !is_open[group]) {
            *++open = (open_holder){TL_MAX(visit.level, 1), group, bytes};
            is_open[group] = true;
        }
        bytes += tl_object_bytes(heap, visit.object);
    }
}

double *tl_retained_by_group(tl_arena *arena, const tl_dominators *dominators, const uint32_t *group_of_type,
                             size_t group_count) {
    tl_arena scratch = tl_arena_new(arena->diag);
    double *retained = TL_NEW(arena, double, group_count);
    const uint32_t *groups = groups_of_reported(&scratch, dominators->heap, group_of_type);
    bool *is_open = TL_NEW(&scratch, bool, group_count);
    open_holder *open = TL_NEW(&scratch, open_holder, group_count + 1);
    tl_dominator_walk walk;
    bool ok = retained && groups && is_open && open && tl_begin_dominator_walk(&scratch, dominators, &walk);
    if (ok) add_up_groups(walk, groups, is_open, open, retained);
    tl_arena_free(&scratch);
    return ok ? retained : NULL;
}

static bool add_up_objects(tl_arena *scratch, tl_dominator_walk walk, const bool *chosen, double *retained,
                           double *together) {
    const tl_heap *heap = walk.tree.heap;
    TL_ARRAY(open_holder) open = {0};
    uint32_t chosen_level = 0; // Of the outermost open holder that is chosen.
    double bytes = 0, chosen_bytes = 0;
    for (;;) {
        tl_visit visit;
        bool has_more = tl_visit_next(&walk, &visit);
        for (; open.count && TL_LAST(&open).level > visit.level; open.count--)
            retained[TL_LAST(&open).key] = bytes - TL_LAST(&open).bytes_before;
        if (!has_more) break;
        double own = retained[visit.object] = tl_object_bytes(heap, visit.object);
        if (!chosen_level || chosen_level > visit.level)
            chosen_level = chosen[tl_object_type(heap, visit.object)] ? TL_MAX(visit.level, 1) : 0;
        if (chosen_level) chosen_bytes += own;
        if (tl_has_children(&walk, visit) && !TL_PUSH(scratch, &open, (open_holder){visit.level, visit.object, bytes})) return false;
        bytes += own;
    }
    *together = chosen_bytes;
    return true;
}

double *tl_retained_by_object(tl_arena *arena, const tl_dominators *dominators, const bool *chosen,
                              double *together) {
    tl_arena scratch = tl_arena_new(arena->diag);
    double *retained = TL_BLOCK(arena, double, dominators->heap->object_count);
    tl_dominator_walk walk;
    bool ok = retained && tl_begin_dominator_walk(&scratch, dominators, &walk) &&
              add_up_objects(&scratch, walk, chosen, retained, together);
    tl_arena_free(&scratch);
    return ok ? retained : NULL;
}
