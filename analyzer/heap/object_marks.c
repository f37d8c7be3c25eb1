#include "analyzer/heap/object_marks.h"

#include "base/bits.h"
#include "base/cursor.h"

// The first reference sets the lowest bit, and a second the one above it.
enum {
    HELD_TWICE = 3
};

static void count_holders(const tl_heap *heap, uint8_t *counts) {
    const uint32_t *starts = heap->edge_starts, *edges = heap->edges;
    for (uint32_t object = 0, count = heap->object_count, edge = 0; object < count; object++)
        for (uint32_t end = starts[object + 1]; edge < end; edge++)
            if (edges[edge] != object) counts[edges[edge]] = (uint8_t)(counts[edges[edge]] * 2 + 1);
    TL_EACH(const tl_heap_root, root, &heap->roots) counts[root->object] = HELD_TWICE;
}

// Turns a block's counts into marks, eight at a time. Returns how many are shared.
static uint32_t mark_block(uint8_t *block) {
    uint64_t before = 0;
    for (uint8_t *at = block; at < block + TL_MARKS_IN_BLOCK; at += sizeof(uint64_t)) {
        uint64_t is_shared = tl_load_u64(at) >> 1 & TL_EACH_BYTE, up_to = (is_shared + before) * TL_EACH_BYTE;
        uint64_t marks = is_shared * TL_MARK_SHARED | (up_to - is_shared);
        memcpy(at, &marks, sizeof marks);
        before = up_to >> 56;
    }
    return (uint32_t)before;
}

bool tl_mark_shared_objects(tl_arena *arena, const tl_heap *heap, tl_object_marks *marks) {
    size_t blocks = (size_t)heap->object_count / TL_MARKS_IN_BLOCK + 1;
    *marks = (tl_object_marks){TL_BLOCK(arena, uint8_t, blocks * TL_MARKS_IN_BLOCK),
                               TL_BLOCK(arena, uint32_t, blocks), 0};
    if (!marks->marks || !marks->shared_before) return false;
    count_holders(heap, marks->marks);
    for (size_t block = 0; block < blocks; block++) {
        marks->shared_before[block] = marks->shared_count;
        marks->shared_count += mark_block(marks->marks + block * TL_MARKS_IN_BLOCK);
    }
    return true;
}
