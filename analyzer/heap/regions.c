#include "analyzer/heap/regions.h"

enum {
    REGIONS = 4096
};

uint32_t *tl_order_by_region(tl_arena *arena, const tl_heap *heap, const uint32_t *objects, uint32_t count) {
    uint32_t *ordered = tl_block_to_fill(arena, count, sizeof *ordered), starts[REGIONS + 1] = {0}, shift = 0;
    if (!ordered) return NULL;
    while (heap->object_count >> shift >= REGIONS) shift++;
    for (uint32_t i = 0; i < count; i++) starts[(objects[i] >> shift) + 1]++;
    for (uint32_t region = 1; region < REGIONS; region++) starts[region] += starts[region - 1];
    for (uint32_t i = 0; i < count; i++) ordered[starts[objects[i] >> shift]++] = objects[i];
    return ordered;
}
