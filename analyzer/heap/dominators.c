// Semi-NCA (Georgiadis), without recursion and in O(m log n) whatever the shape. Objects are numbered from 1
// in depth-first order, below a root 0 that stands for all real ones. Six arrays serve all the phases.
#include "analyzer/heap/dominators.h"

#include "base/prefault.h"

#include <string.h>

#define TASK "Finding dominators"

enum {
    PHASES = 4,
    PREFETCH_DISTANCE = 24
};

typedef struct {
    const tl_heap *heap;
    uint32_t edge_count;
    uint32_t count;      // Of the numbers, 0 included.
    uint32_t *number_of; // By object; 0 while unreached.
    uint32_t *object_of; // This and the rest are by number.
    uint32_t *parent, *semi;
    uint32_t *next_edge;
    uint32_t *later_ends; // In `later`, which lists for each object its holders with a higher number.
    uint32_t *later;
} dominator_search;

static inline uint32_t enter(dominator_search *search, uint32_t object, uint32_t parent) {
    uint32_t number = search->count++;
    search->number_of[object] = number;
    search->object_of[number] = object;
    search->parent[number] = search->semi[number] = parent;
    return number;
}

// Neighbours in memory tend to be visited together, so the edges ahead are worth fetching for in any order.
static inline void prefetch_ahead(const dominator_search *search, uint32_t edge) {
    if (search->edge_count - edge > PREFETCH_DISTANCE)
        __builtin_prefetch(&search->number_of[search->heap->edges[edge + PREFETCH_DISTANCE]]);
}

// A holder with a lower number is a candidate for the semidominator as it is, so only the others are counted.
static void search_from(dominator_search *search, uint32_t root) {
    const uint32_t *starts = search->heap->edge_starts, *edges = search->heap->edges;
    uint32_t at = enter(search, root, 0), edge = starts[root], end = starts[root + 1];
    for (;;) {
        while (edge < end) {
            prefetch_ahead(search, edge);
            uint32_t target = edges[edge++], number = search->number_of[target];
            if (number > at) {
                search->semi[number] = TL_MIN(search->semi[number], at);
            } else if (number) {
                search->later_ends[number] += number != at;
            } else if (starts[target] == starts[target + 1]) {
                enter(search, target, at);
            } else {
                search->next_edge[at] = edge;
                at = enter(search, target, at);
                edge = starts[target];
                end = starts[target + 1];
            }
        }
        if (!(at = search->parent[at])) return;
        edge = search->next_edge[at];
        end = starts[search->object_of[at] + 1];
    }
}

static bool list_later_holders(tl_arena *arena, dominator_search *search) {
    const tl_heap *heap = search->heap;
    uint32_t total = 0;
    for (uint32_t number = 0; number < search->count; number++) {
        uint32_t holders = search->later_ends[number];
        search->later_ends[number] = total;
        total += holders;
    }
    if (!(search->later = TL_BLOCK(arena, uint32_t, total))) return false;
    for (uint32_t object = 0; total && object < heap->object_count; object++) {
        uint32_t holder = search->number_of[object], end = heap->edge_starts[object + 1];
        for (uint32_t edge = heap->edge_starts[object]; holder && edge < end; edge++) {
            prefetch_ahead(search, edge);
            uint32_t held = search->number_of[heap->edges[edge]];
            if (held < holder) search->later[search->later_ends[held]++] = holder;
        }
    }
    return true;
}

// `ancestor` is a forest of the numbers already done, and `least` the lowest semidominator on the way there.
static void find_semidominators(dominator_search *search, uint32_t *ancestor, uint32_t *least) {
    for (uint32_t number = search->count - 1; number; number--) {
        uint32_t semi = search->semi[number];
        for (uint32_t i = search->later_ends[number - 1]; semi && i < search->later_ends[number]; i++) {
            for (uint32_t at = search->later[i]; at > number; at = ancestor[at]) {
                uint32_t above = ancestor[at];
                if (above > number) { // Path halving.
                    least[at] = TL_MIN(least[at], least[above]);
                    ancestor[at] = ancestor[above];
                }
                semi = TL_MIN(semi, least[at]);
            }
        }
        search->semi[number] = least[number] = semi;
        ancestor[number] = search->parent[number];
    }
}

// Turns `parent` into the immediate dominator. Skew-binary jumps keep the climb short on a long list.
static void climb_to_dominators(dominator_search *search, uint32_t *jump, uint32_t *depth) {
    jump[0] = depth[0] = 0;
    for (uint32_t number = 1; number < search->count; number++) {
        uint32_t above = search->parent[number], semi = search->semi[number];
        while (above > semi) above = jump[above] >= semi ? jump[above] : search->parent[above];
        search->parent[number] = above;
        depth[number] = depth[above] + 1;
        uint32_t far = jump[above];
        jump[number] = depth[above] - depth[far] == depth[far] - depth[jump[far]] ? jump[far] : above;
    }
}

static void lay_out_in_preorder(const dominator_search *search, uint32_t *sizes, tl_dominators *dominators) {
    memset(sizes, 0, search->count * sizeof *sizes);
    for (uint32_t number = search->count - 1; number; number--)
        sizes[search->parent[number]] += ++sizes[number];
    uint32_t *next_free = sizes; // Each size is read just before its place is needed for this.
    next_free[0] = 0;
    for (uint32_t number = 1; number < search->count; number++) {
        uint32_t position = next_free[search->parent[number]], end = position + sizes[number];
        next_free[search->parent[number]] = end;
        next_free[number] = position + 1;
        dominators->objects[position] = search->object_of[number];
        dominators->ends[position] = end;
    }
}

static bool build_tree(tl_arena *arena, dominator_search *search, tl_dominators *dominators) {
    const tl_heap *heap = search->heap;
    tl_progress(arena->diag, TASK, 0, PHASES);
    TL_EACH(const tl_heap_root, root, &heap->roots) {
        if (!search->number_of[root->object]) search_from(search, root->object);
        search->semi[search->number_of[root->object]] = 0;
    }
    tl_progress(arena->diag, TASK, 1, PHASES);
    if (!list_later_holders(arena, search)) return false;
    dominators->reached = search->count - 1;
    for (uint32_t object = 0, spare = search->count; spare <= heap->object_count; object++)
        if (!search->number_of[object]) search->object_of[spare++] = object;

    tl_progress(arena->diag, TASK, 2, PHASES);
    find_semidominators(search, search->number_of, search->next_edge);
    tl_block_free(arena, search->later);
    tl_progress(arena->diag, TASK, 3, PHASES);
    climb_to_dominators(search, search->number_of, search->next_edge);
    dominators->objects = search->number_of;
    dominators->ends = search->next_edge;
    lay_out_in_preorder(search, search->semi, dominators);
    for (uint32_t position = dominators->reached; position < heap->object_count; position++) {
        dominators->objects[position] = search->object_of[position + 1];
        dominators->ends[position] = position + 1;
    }
    return true;
}

bool tl_find_dominators(tl_arena *arena, const tl_heap *heap, tl_dominators *dominators) {
    size_t size = (size_t)heap->object_count + 1;
    dominator_search search = {.heap = heap, .edge_count = heap->edge_starts[heap->object_count], .count = 1};
    uint32_t **arrays[] = {&search.number_of, &search.next_edge, &search.object_of, &search.later_ends};
    for (size_t i = 0; i < TL_COUNT_OF(arrays); i++)
        if (!(*arrays[i] = TL_BLOCK(arena, uint32_t, size))) return false;
    // Fresh pages are dear, so the sums get those of two arrays that are done with.
    if (!(search.parent = TL_BLOCK(arena, uint32_t, 2 * size))) return false;
    search.semi = search.parent + size;
    tl_prefault prefault = {.arrays = {search.number_of, search.object_of, search.parent, search.semi,
                                       search.next_edge, search.later_ends},
                            .size = size * sizeof(uint32_t)};
    tl_prefault_start(&prefault);
    bool ok = build_tree(arena, &search, dominators);
    tl_prefault_finish(&prefault);
    if (!ok) return false;
    tl_block_free(arena, search.object_of);
    tl_block_free(arena, search.later_ends);

    if (!(dominators->bytes_before = tl_block_resize(arena, search.parent, size, sizeof(double))))
        return false;
    dominators->bytes_before[0] = 0;
    double bytes = 0;
    for (uint32_t position = 0; position < heap->object_count; position++)
        dominators->bytes_before[position + 1] = bytes +=
            tl_object_bytes(heap, dominators->objects[position]);
    return true;
}

double *tl_retained_by_group(tl_arena *arena, const tl_heap *heap, const tl_dominators *dominators,
                             const uint32_t *group_of_type, size_t group_count) {
    double *retained = TL_NEW(arena, double, group_count);
    uint32_t *counted_until = TL_BLOCK(arena, uint32_t, group_count);
    if (!retained || !counted_until) return NULL;
    for (uint32_t position = 0; position < heap->object_count; position++) {
        uint32_t group = tl_object_type(heap, dominators->objects[position]);
        if (group_of_type) group = group_of_type[group];
        if (group == TL_NONE || position < counted_until[group]) continue;
        counted_until[group] = dominators->ends[position];
        retained[group] += tl_retained_at(dominators, position);
    }
    tl_block_free(arena, counted_until);
    return retained;
}
