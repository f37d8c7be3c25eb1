#include "analyzer/heap/dominator_walk.h"

#include "base/cursor.h"

bool tl_begin_dominator_walk(tl_arena *arena, const tl_dominators *dominators, tl_dominator_walk *walk) {
    uint32_t objects = dominators->heap->object_count;
    // The pages that are not needed are never touched.
    *walk = (tl_dominator_walk){.tree = *dominators, .edge_starts = dominators->heap->edge_starts, .edges = dominators->heap->edges,
                                .waiting = tl_block_resize(arena, NULL, (size_t)objects + 1, sizeof(uint32_t))};
    if (walk->waiting) tl_wait_for_listed(walk, objects);
    return walk->waiting != NULL;
}

uint32_t tl_next_unreached(const uint8_t *marks, uint32_t from, uint32_t end) {
    const uint64_t all_reached = 0x0101010101010101U * TL_MARK_REACHED;
    while (end - from >= sizeof(uint64_t) && (tl_load_u64(marks + from) & all_reached) == all_reached)
        from += sizeof(uint64_t);
    while (from < end && marks[from] & TL_MARK_REACHED) from++;
    return from < end ? from : TL_NONE;
}

// An object whose retained objects are being visited.
typedef struct {
    uint32_t level, key;
    double bytes_before;
} open_holder;

typedef struct {
    double retained;
    uint32_t open_level; // Of its outermost open holder; 0 if there is none.
} group_total;

// A reported type.
typedef struct {
    group_total *group;
    double multiplier;
} group_member;

// Types of no group get a further one.
static group_member *assign_groups(tl_arena *arena, const tl_heap *heap, const uint32_t *group_of_type,
                                   group_total *groups, size_t group_count) {
    group_member *members = TL_BLOCK(arena, group_member, heap->reported.count);
    for (size_t i = 0; members && i < heap->reported.count; i++) {
        const tl_reported_type *reported = &heap->reported.items[i];
        uint32_t group = group_of_type && reported->type != TL_NONE ? group_of_type[reported->type] : reported->type;
        members[i] = (group_member){&groups[TL_MIN(group, group_count)], reported->multiplier};
    }
    return members;
}

// `open` has room for each group, after a first that is never closed. A group's total is lowered by the bytes
// so far when it opens, and raised by them when it closes.
static void add_up_groups(const tl_dominator_walk *start, const group_member *members, group_total **open) {
    tl_dominator_walk walk = *start;
    const tl_heap heap = *walk.tree.heap;
    double bytes = 0;
    for (uint32_t open_level = 0;;) {
        tl_visit visit;
        bool has_more = tl_visit_next(&walk, &visit);
        for (; open_level > visit.level; open_level = (*--open)->open_level) {
            (*open)->retained += bytes;
            (*open)->open_level = 0;
        }
        if (!has_more) return;
        group_member member = members[tl_object_reported(&heap, visit.object)];
        double own = (double)(int64_t)tl_object_size(&heap, visit.object) * member.multiplier;
        if (!member.group->open_level && tl_has_children(&walk, visit)) {
            member.group->retained -= bytes;
            open_level = (*++open = member.group)->open_level = visit.level;
        } else if (!member.group->open_level) {
            member.group->retained += own;
        }
        bytes += own;
    }
}

double *tl_retained_by_group(tl_arena *arena, const tl_dominators *dominators, const uint32_t *group_of_type,
                             size_t group_count) {
    tl_arena scratch = tl_arena_new(arena->diag);
    double *retained = TL_NEW(arena, double, group_count);
    group_total *groups = TL_NEW(&scratch, group_total, group_count + 1), never_closed = {0};
    group_total **open = TL_NEW(&scratch, group_total *, group_count + 2);
    const group_member *members =
        groups ? assign_groups(&scratch, dominators->heap, group_of_type, groups, group_count) : NULL;
    tl_dominator_walk walk;
    bool ok = retained && members && open && tl_begin_dominator_walk(&scratch, dominators, &walk);
    if (ok) {
        *open = &never_closed;
        add_up_groups(&walk, members, open);
        for (size_t i = 0; i < group_count; i++) retained[i] = groups[i].retained;
    }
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
