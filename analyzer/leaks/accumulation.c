#include "analyzer/leaks/accumulation.h"

#include <string.h>

// A point retains at least a hundredth of the heap. The search goes on down while one holder keeps most of
// it.
static const double LEAST_SHARE = 0.01, MOST_OF_IT = 0.8;

static int compare_points(const void *a, const void *b) {
    const tl_accumulation *x = a, *y = b;
    if (x->retained_bytes != y->retained_bytes) return TL_COMPARE(y->retained_bytes, x->retained_bytes);
    int by_root = strcmp(x->path.root, y->path.root);
    return by_root ? by_root : TL_COMPARE(x->type.key, y->type.key);
}

// Whether the child is a part of its parent, such as a backing array, rather than one of many things
// collected.
static bool is_part(const tl_heap_path *parent, const tl_heap_path *child) {
    return child->count <= parent->count && !parent->repeats;
}

bool tl_find_accumulations(tl_arena *arena, const tl_heap_summary *summary, tl_leak_report *report) {
    const tl_heap_path *paths = summary->holders.paths.items;
    double least = LEAST_SHARE * (double)summary->snapshot.bytes;
    bool *passes_on = TL_NEW(arena, bool, summary->holders.paths.count);
    for (uint32_t i = 0; passes_on && i < summary->holders.paths.count; i++) {
        const tl_heap_path *path = &paths[i];
        if (!path->depth) passes_on[i] = strcmp(path->root, TL_NO_ROOT) != 0;
        if (!path->depth || !passes_on[path->parent] || (double)path->total_bytes < least) continue;
        int64_t in_parts = 0;
        for (uint32_t child = path->first_child; child != TL_NONE; child = paths[child].next_sibling)
            if (is_part(path, &paths[child]) && (double)paths[child].total_bytes >= least)
                in_parts += paths[child].total_bytes;
        passes_on[i] = (double)in_parts >= MOST_OF_IT * (double)path->total_bytes;
        if (passes_on[i]) continue;
        tl_accumulation point = {.type = summary->types.items[path->type],
                                 .count = path->count,
                                 .retained_objects = path->total_count,
                                 .retained_bytes = path->total_bytes};
        if (!tl_trace_path(arena, &summary->types, &summary->holders, i, &point.path) ||
            !TL_PUSH(arena, &report->accumulations, point))
            return false;
    }
    TL_SORT(&report->accumulations, compare_points);
    return passes_on != NULL;
}
