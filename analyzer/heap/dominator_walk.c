#include "analyzer/heap/dominator_walk.h"

#include "base/cursor.h"

bool tl_begin_dominator_walk(tl_arena *arena, const tl_dominators *dominators, tl_dominator_walk *walk) {
    uint32_t objects = dominators->heap->object_count;
    // The pages that are not needed are never touched.
    *walk =
        (tl_dominator_walk){.tree = *dominators,
                            .edge_starts = dominators->heap->edge_starts,
                            .edges = dominators->heap->edges,
                            .waiting = tl_block_resize(arena, NULL, (size_t)objects + 1, sizeof(uint32_t))};
    if (walk->waiting) tl_wait_for_listed(walk, objects);
    return walk->waiting != NULL;
}

uint32_t tl_next_unreached(const uint8_t *marks, uint32_t from, uint32_t end) {
    const uint64_t all_reached = TL_EACH_BYTE * TL_MARK_REACHED;
    while (end - from >= sizeof(uint64_t) && (tl_load_u64(marks + from) & all_reached) == all_reached)
        from += sizeof(uint64_t);
    while (from < end && marks[from] & TL_MARK_REACHED) from++;
    return from < end ? from : TL_NONE;
}

// An object whose retained objects are being visited.
typedef struct {
    uint32_t level, object;
    double bytes_before;
} open_holder;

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
            retained[TL_LAST(&open).object] = bytes - TL_LAST(&open).bytes_before;
        if (!has_more) break;
        double own = retained[visit.object] = tl_object_bytes(heap, visit.object);
        if (!chosen_level || chosen_level > visit.level)
            chosen_level = chosen[tl_object_type(heap, visit.object)] ? TL_MAX(visit.level, 1) : 0;
        if (chosen_level) chosen_bytes += own;
        if (tl_has_children(&walk, visit) &&
            !TL_PUSH(scratch, &open, (open_holder){visit.level, visit.object, bytes}))
            return false;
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
