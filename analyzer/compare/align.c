#include "analyzer/compare/align.h"

uint32_t *tl_align(tl_arena *arena, size_t base_count, size_t new_count, tl_likeness likeness,
                   const void *context) {
    // best[i * width + j] is the highest sum for the first i base items and the first j new ones.
    size_t width = new_count + 1;
    double *best = tl_block_new(arena, base_count + 1, width * sizeof *best);
    uint32_t *partners = best ? tl_new_indices(arena, new_count) : NULL;
    if (!partners) return NULL;
    for (size_t i = 1; i <= base_count; i++) {
        for (size_t j = 1; j <= new_count; j++) {
            double *cell = &best[i * width + j],
                   paired = *(cell - width - 1) + likeness(context, i - 1, j - 1);
            *cell = TL_MAX(paired, TL_MAX(*(cell - width), *(cell - 1)));
        }
    }
    for (size_t i = base_count, j = new_count; i && j;) {
        const double *cell = &best[i * width + j];
        if (*cell == *(cell - width))
            i--;
        else if (*cell == *(cell - 1))
            j--;
        else
            partners[--j] = (uint32_t)--i;
    }
    tl_block_free(arena, best);
    return partners;
}
