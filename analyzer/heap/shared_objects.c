#include "analyzer/heap/shared_objects.h"

#include "analyzer/heap/regions.h"
#include "base/map.h"
#include "base/prefault.h"

enum {
    REMEMBERED_REFERENCES = 1024
};

// An object whose references are being followed.
typedef struct {
    uint32_t object, targets_left;
    uint32_t first_number; // The first that was given out after the search came here.
} search_frame;

// The latest back reference to some object.
typedef struct {
    uint32_t held, head, head_depth, index;
} latest_reference;

typedef struct {
    tl_arena *arena;
    const tl_heap *heap;
    tl_shared_objects found;
    search_frame *way; // By depth.
    uint32_t last_fork;
    latest_reference *latest;     // By the low bits of the number that is held.
    TL_ARRAY(uint32_t *) ordered; // The targets of each object on the way that has very many.
} heap_search;

// The deepest frame above `below` that was there when the number was given out. It is mostly near, or else
// the one that was found last, `guess`. So the steps double before they halve.
static uint32_t last_frame_before(const search_frame *way, uint32_t below, uint32_t number, uint32_t guess) {
    if (guess + 1 < below && way[guess + 1].first_number > number) below = guess + 1;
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

// Of two back references to one object, where one head lies below the other, the lower says all that the
// upper does. That leaves few of those that a list's items have to their parent or to a common name.
static inline bool add_back_reference(heap_search *search, uint32_t held, uint32_t head, uint32_t depth) {
    latest_reference *latest = &search->latest[held % REMEMBERED_REFERENCES];
    tl_shared_objects *found = &search->found;
    if (latest->held == held && head <= latest->head) return true;
    if (latest->held != held || latest->head_depth > depth ||
        search->way[latest->head_depth].first_number != latest->head) {
        if (!TL_RESERVE(search->arena, &found->back_references, 1)) return false;
        latest->index = (uint32_t)found->back_references.count++;
    }
    *latest = (latest_reference){held, head, found->depths[head], latest->index};
    found->back_references.items[latest->index] = (tl_back_reference){held, head};
    return true;
}

// For one more reference to an object that has been found, from the object at `depth`.
static inline bool meet_again(heap_search *search, uint32_t object, uint32_t number, uint32_t depth,
                              uint32_t head) {
    const search_frame *way = search->way;
    uint32_t fork = tl_ancestor_depth(search->found.forks[number]);
    if (TL_UNLIKELY(fork > depth || way[fork].first_number > number)) {
        fork = search->last_fork = last_frame_before(way, TL_MIN(fork, depth + 1), number, search->last_fork);
        search->found.forks[number] = tl_pair(fork, way[fork].object);
    }
    if (!fork) search->found.marks.marks[object] |= TL_MARK_SETTLED;
    return head <= number || !fork || add_back_reference(search, number, head, depth);
}

static inline uint32_t give_number(tl_shared_objects *found, uint32_t head, tl_ancestor holder) {
    uint32_t number = found->count++;
    found->parents[number] = head;
    found->depths[number] = tl_ancestor_depth(holder) + 1;
    found->forks[number] = holder;
    return number;
}

// The search may follow references in any order, and finds the same dominators.
static inline bool has_many_targets(const uint32_t *start) {
    return TL_UNLIKELY(start[1] - start[0] >= TL_LEAST_ORDERED_BY_REGION);
}

static bool order_targets(heap_search *search, const uint32_t *start) {
    const tl_heap *heap = search->heap;
    uint32_t *targets = tl_order_by_region(search->arena, heap, heap->edges + start[0], start[1] - start[0]);
    return targets && TL_PUSH(search->arena, &search->ordered, targets);
}

// For the deepest object on the way.
static inline const uint32_t *end_of_targets(const heap_search *search, const uint32_t *edges,
                                             const uint32_t *start) {
    return has_many_targets(start) ? TL_LAST(&search->ordered) + (start[1] - start[0]) : edges + start[1];
}

// It is one function so that its state stays in registers.
static bool search_from(heap_search *search, uint32_t root, uint32_t head) {
    const uint32_t *starts = search->heap->edge_starts, *edges = search->heap->edges;
    tl_shared_objects *found = &search->found;
    uint8_t *marks = found->marks.marks;
    if (has_many_targets(starts + root) && !order_targets(search, starts + root)) return false;
    const uint32_t *end = end_of_targets(search, edges, starts + root);
    const uint32_t *next = end - (starts[root + 1] - starts[root]);
    uint32_t depth = 1;
    search_frame *frame = &search->way[depth];
    *frame = (search_frame){.object = root, .first_number = head};
    for (;;) {
        while (next < end) {
            uint32_t target = *next++, first_number = found->count, target_head = head;
            if (target == frame->object || marks[target] & TL_MARK_SETTLED) continue;
            if (marks[target] & TL_MARK_SHARED) {
                uint32_t *number = &found->numbers[tl_shared_rank(&found->marks, target)];
                if (marks[target] & TL_MARK_REACHED) {
                    if (*number != head && !meet_again(search, target, *number, depth, head)) return false;
                    continue;
                }
                target_head = *number = give_number(found, head, tl_pair(depth, frame->object));
            }
            marks[target] |= TL_MARK_REACHED;
            if (starts[target] == starts[target + 1]) continue;
            if (has_many_targets(starts + target) && !order_targets(search, starts + target)) return false;
            frame->targets_left = (uint32_t)(end - next);
            *++frame = (search_frame){.object = target, .first_number = first_number};
            depth++;
            head = target_head;
            end = end_of_targets(search, edges, starts + target);
            next = end - (starts[target + 1] - starts[target]);
        }
        if (has_many_targets(starts + frame->object))
            tl_block_free(search->arena, search->ordered.items[--search->ordered.count]);
        if (frame->first_number == head) head = found->parents[head];
        if (!--depth) return true;
        end = end_of_targets(search, edges, starts + (--frame)->object);
        next = end - frame->targets_left;
    }
}

static bool search_from_roots(heap_search *search) {
    tl_shared_objects *found = &search->found;
    tl_ancestor roots = tl_pair(0, search->heap->object_count);
    search->way[0] = (search_frame){.object = search->heap->object_count};
    found->count = 1;
    TL_EACH(const tl_heap_root, root, &search->heap->roots) {
        uint32_t *number = &found->numbers[tl_shared_rank(&found->marks, root->object)];
        found->marks.marks[root->object] |= TL_MARK_REACHED;
        if (*number)
            found->forks[*number] = roots;
        else if (!search_from(search, root->object, *number = give_number(found, 0, roots)))
            return false;
    }
    return true;
}

static bool make_arrays(heap_search *search, size_t count) {
    tl_shared_objects *found = &search->found;
    // The pages of the way that are not needed are never touched.
    return (search->way = tl_block_resize(search->arena, NULL, (size_t)search->heap->object_count + 1,
                                          sizeof *search->way)) &&
           (search->latest = TL_NEW(search->arena, latest_reference, REMEMBERED_REFERENCES)) &&
           (found->numbers = TL_BLOCK(search->arena, uint32_t, count)) &&
           (found->parents = TL_BLOCK(search->arena, uint32_t, count)) &&
           (found->depths = TL_BLOCK(search->arena, uint32_t, count)) &&
           (found->forks = TL_BLOCK(search->arena, tl_ancestor, count));
}

bool tl_search_shared_objects(tl_arena *arena, const tl_heap *heap, tl_shared_objects *objects) {
    heap_search search = {.arena = arena, .heap = heap};
    tl_shared_objects *found = &search.found;
    if (!tl_mark_shared_objects(arena, heap, &found->marks)) return false;
    size_t count = (size_t)found->marks.shared_count + 1;
    if (!make_arrays(&search, count)) return false;
    tl_prefault prefault = {
        .arrays = {found->numbers, found->parents, found->depths, found->forks, found->forks + count / 2},
        .size = count * sizeof(uint32_t)};
    tl_prefault_start(&prefault, arena->diag);
    bool ok = search_from_roots(&search);
    tl_prefault_finish(&prefault);
    tl_block_free(arena, search.way);
    *objects = *found;
    return ok;
}
