#include "analyzer/heap/object_marks.h"

#include "base/bits.h"
#include "base/cursor.h"
#include "base/parallel.h"

enum {
    HELD_TWICE = 3, // The first reference sets the lowest bit, and a second the one above it.
    MOST_PARTS = 4  // Each takes a byte for every object.
};

// Each part counts the references from some of the objects.
typedef struct {
    const tl_heap *heap;
    size_t parts;
    uint8_t *counts[MOST_PARTS];
} holder_count;

static bool count_part(void *context, size_t part, tl_arena *arena) {
    (void)arena;
    const holder_count *self = context;
    const uint32_t *starts = self->heap->edge_starts, *edges = self->heap->edges;
    uint8_t *counts = self->counts[part];
    uint32_t object = (uint32_t)tl_part_start(self->heap->object_count, self->parts, part);
    uint32_t end_object = (uint32_t)tl_part_start(self->heap->object_count, self->parts, part + 1);
    for (uint32_t edge = starts[object]; object < end_object; object++)
        for (uint32_t end = starts[object + 1]; edge < end; edge++)
            if (edges[edge] != object) counts[edges[edge]] = (uint8_t)(counts[edges[edge]] * 2 + 1);
    return true;
}

static void add_counts(uint8_t *counts, const uint8_t *more, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t a = tl_load_u64(counts + at), b = tl_load_u64(more + at);
        uint64_t sum = a | b | (a & b & TL_EACH_BYTE) << 1;
        memcpy(counts + at, &sum, sizeof sum);
    }
}

static bool count_holders(tl_arena *scratch, const tl_heap *heap, uint8_t *counts, size_t size) {
    size_t parts = tl_part_count(scratch->diag, heap->object_count, TL_LEAST_OBJECTS_IN_PART);
    holder_count self = {heap, TL_MIN(parts, MOST_PARTS), {counts}};
    for (size_t part = 1; part < self.parts; part++)
        if (!(self.counts[part] = TL_BLOCK(scratch, uint8_t, size))) return false;
    if (!tl_run_parts(scratch, self.parts, count_part, &self)) return false;
    for (size_t part = 1; part < self.parts; part++) add_counts(counts, self.counts[part], size);
    TL_EACH(const tl_heap_root, root, &heap->roots) counts[root->object] = HELD_TWICE;
    return true;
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
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = marks->marks && marks->shared_before &&
              count_holders(&scratch, heap, marks->marks, blocks * TL_MARKS_IN_BLOCK);
    tl_arena_free(&scratch);
    for (size_t block = 0; ok && block < blocks; block++) {
        marks->shared_before[block] = marks->shared_count;
        marks->shared_count += mark_block(marks->marks + block * TL_MARKS_IN_BLOCK);
    }
    return ok;
}
