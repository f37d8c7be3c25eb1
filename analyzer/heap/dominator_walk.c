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
