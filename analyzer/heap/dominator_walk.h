// Visits the dominator tree in preorder. Objects that no root reaches come last, and retain only themselves.
#pragma once

#include "analyzer/heap/dominators.h"

typedef struct {
    tl_dominators tree;
    const uint32_t *edge_starts, *edges; // The heap's.
    uint32_t *waiting, waiting_count;
    uint32_t next_unreached;
} tl_dominator_walk;

// An object retains those that follow it up to the first with a lower `level`.
typedef struct {
    uint32_t object;
    uint32_t level; // 0 if no root reaches it. Such an object retains none that follow.
} tl_visit;

// False when there is no memory.
bool tl_begin_dominator_walk(tl_arena *arena, const tl_dominators *dominators, tl_dominator_walk *walk);
// TL_NONE after the last.
uint32_t tl_next_unreached(const uint8_t *marks, uint32_t from, uint32_t end);

// Children are put down last first, so that they are taken in the order of memory.
__attribute__((always_inline)) static inline void tl_wait_for_listed(tl_dominator_walk *walk,
                                                                     uint32_t object) {
    if (!tl_has_bit(walk->tree.listed.bits, object)) return;
    const uint32_t *start = walk->tree.list_starts + tl_rank(&walk->tree.listed, object);
    for (uint32_t i = start[1]; i > start[0];) walk->waiting[walk->waiting_count++] = walk->tree.lists[--i];
}

// Some object must be waiting.
__attribute__((always_inline)) static inline tl_visit tl_visit_waiting(tl_dominator_walk *walk) {
    tl_visit visit = {walk->waiting[walk->waiting_count - 1], walk->waiting_count};
    walk->waiting_count--;
    tl_wait_for_listed(walk, visit.object);
    uint32_t count = walk->waiting_count, first = walk->edge_starts[visit.object];
    for (uint32_t edge = walk->edge_starts[visit.object + 1]; edge > first;) {
        uint32_t target = walk->edges[--edge];
        // With a branch, the processor guesses the next object and need not wait for the marks.
        if (!(walk->tree.marks[target] & TL_MARK_SHARED) && target != visit.object)
            walk->waiting[count++] = target;
    }
    walk->waiting_count = count;
    return visit;
}

// False after the last.
__attribute__((always_inline)) static inline bool tl_visit_next(tl_dominator_walk *walk, tl_visit *visit) {
    if (!TL_UNLIKELY(!walk->waiting_count)) {
        *visit = tl_visit_waiting(walk);
        return true;
    }
    *visit = (tl_visit){
        tl_next_unreached(walk->tree.marks, walk->next_unreached, walk->tree.heap->object_count), 0};
    walk->next_unreached = visit->object + (visit->object != TL_NONE);
    return visit->object != TL_NONE;
}

// For the latest visit.
static inline bool tl_has_children(const tl_dominator_walk *walk, tl_visit visit) {
    return visit.level && walk->waiting_count >= visit.level;
}
