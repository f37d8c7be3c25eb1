#include "analyzer/heap/shared_objects.h"

#include "base/map.h"

// An object whose references are being followed.
typedef struct {
    uint32_t object, next_edge;
    uint32_t first_number; // The first that was given out after the search came here.
} search_frame;

typedef struct {
    tl_arena *arena;
    const tl_heap *heap;
    tl_shared_objects found;
    TL_ARRAY(search_frame) way; // By depth.
} heap_search;

static bool mark_shared(tl_arena *arena, const tl_heap *heap, tl_shared_objects *found) {
    uint64_t *held = tl_new_bits(arena, heap->object_count);
    uint64_t *shared = found->shared.bits = tl_new_bits(arena, heap->object_count);
    if (!held || !shared) return false;
    for (uint32_t edge = 0, end = heap->edge_starts[heap->object_count]; edge < end; edge++) {
        uint32_t target = heap->edges[edge];
        uint64_t bit = UINT64_C(1) << target % 64;
        shared[target / 64] |= held[target / 64] & bit;
        held[target / 64] |= bit;
    }
    TL_EACH(const tl_heap_root, root, &heap->roots) tl_set_bit(shared, root->object);
    tl_block_free(arena, held);
    return tl_rank_bits(arena, &found->shared, heap->object_count);
}

// The deepest frame above `below` that was there when the number was given out. It is mostly near, so the steps
// double before they halve.
static uint32_t last_frame_before(const search_frame *way, uint32_t below, uint32_t number) {
    uint32_t low = below - 1;
    for (uint64_t step = 1; way[low].first_number > number; step *= 2) {
        below = low;
        low = low > step ? (uint32_t)(low - step) : 0;
    }
    while (below - low > 1) {
        uint32_t middle = low + (below - low) / 2;
        *(way[middle].first_number > number ? &below : &low) = middle;
    }
    return low;
}

// For one more reference to an object that has been found, from the object at `depth`.
static inline bool meet_again(heap_search *search, uint32_t number, uint32_t depth, uint32_t head) {
    const search_frame *way = search->way.items;
    uint32_t fork = tl_ancestor_depth(search->found.forks[number]);
    if (fork > depth || way[fork].first_number > number) {
        fork = last_frame_before(way, TL_MIN(fork, depth + 1), number);
        search->found.forks[number] = tl_pair(fork, way[fork].object);
    }
    return head <= number || !fork ||
           TL_PUSH(search->arena, &search->found.back_references, (tl_back_reference){number, head});
}

static inline uint32_t give_number(tl_shared_objects *found, uint32_t head, tl_ancestor holder) {
    uint32_t number = found->count++;
    found->parents[number] = head;
    found->depths[number] = tl_ancestor_depth(holder) + 1;
    found->forks[number] = holder;
    return number;
}

static bool search_from(heap_search *search, uint32_t root, uint32_t head) {
    const uint32_t *starts = search->heap->edge_starts, *edges = search->heap->edges;
    tl_shared_objects *found = &search->found;
    const tl_ranked_set shared = found->shared;
    uint64_t *reached = found->reached;
    uint32_t depth = 1, object = root, edge = starts[root], end = starts[root + 1];
    search->way.items[depth] = (search_frame){.object = root, .first_number = head};
    for (;;) {
        while (edge < end) {
            uint32_t target = edges[edge++], first_number = found->count, target_head = head;
            if (tl_has_bit(shared.bits, target)) {
                uint32_t *number = &found->numbers[tl_rank(&shared, target)];
                if (*number) {
                    if (*number != head && !meet_again(search, *number, depth, head)) return false;
                    continue;
                }
                target_head = *number = give_number(found, head, tl_pair(depth, object));
            }
            tl_set_bit(reached, target);
            if (starts[target] == starts[target + 1]) continue;
            search->way.count = (size_t)depth + 1;
            if (!TL_RESERVE(search->arena, &search->way, 1)) return false;
            search->way.items[depth].next_edge = edge;
            search->way.items[++depth] = (search_frame){.object = target, .first_number = first_number};
            head = target_head;
            object = target;
            edge = starts[object];
            end = starts[object + 1];
        }
        if (search->way.items[depth].first_number == head) head = found->parents[head];
        if (!--depth) return true;
        object = search->way.items[depth].object;
        edge = search->way.items[depth].next_edge;
        end = starts[object + 1];
    }
}

static bool search_from_roots(heap_search *search) {
    tl_shared_objects *found = &search->found;
    tl_ancestor roots = tl_pair(0, search->heap->object_count);
    if (!TL_RESERVE(search->arena, &search->way, 2)) return false;
    search->way.items[0] = (search_frame){.object = search->heap->object_count};
    found->count = 1;
    TL_EACH(const tl_heap_root, root, &search->heap->roots) {
        uint32_t *number = &found->numbers[tl_rank(&found->shared, root->object)];
        tl_set_bit(found->reached, root->object);
        if (*number)
            found->forks[*number] = roots;
        else if (!search_from(search, root->object, *number = give_number(found, 0, roots)))
            return false;
    }
    return true;
}

bool tl_search_shared_objects(tl_arena *arena, const tl_heap *heap, tl_shared_objects *objects) {
    heap_search search = {.arena = arena, .heap = heap};
    tl_shared_objects *found = &search.found;
    if (!mark_shared(arena, heap, found)) return false;
    size_t count = (size_t)found->shared.count + 1;
    bool ok = (found->reached = tl_new_bits(arena, heap->object_count)) &&
              (found->numbers = TL_BLOCK(arena, uint32_t, count)) &&
              (found->parents = TL_BLOCK(arena, uint32_t, count)) &&
              (found->depths = TL_BLOCK(arena, uint32_t, count)) &&
              (found->forks = TL_BLOCK(arena, tl_ancestor, count)) && search_from_roots(&search);
    TL_RELEASE(arena, &search.way);
    *objects = *found;
    return ok;
}
