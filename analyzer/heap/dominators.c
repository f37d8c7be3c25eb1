// Semi-NCA (Georgiadis) on the shared objects alone, without recursion and in O(m log n) whatever the shape.
// Each object's fork becomes its semidominator, and then its immediate dominator.
#include "analyzer/heap/dominators.h"

#include "analyzer/heap/shared_objects.h"
#include "base/cursor.h"

#define TASK "Finding dominators"

enum {
    PHASES = 3
};

// The heads of the back references, grouped by the number that they refer to.
typedef struct {
    uint32_t *ends, *heads;
} back_lists;

// Turns counts into the starts of their ranges.
static void count_to_starts(uint32_t *counts, uint32_t length) {
    for (uint32_t i = 0, total = 0; i < length; i++) {
        uint32_t count = counts[i];
        counts[i] = total;
        total += count;
    }
}

static bool group_back_references(tl_arena *arena, tl_shared_objects *found, back_lists *lists) {
    if (!(lists->ends = TL_BLOCK(arena, uint32_t, found->count)) ||
        !(lists->heads = TL_BLOCK(arena, uint32_t, found->back_references.count)))
        return false;
    TL_EACH(const tl_back_reference, reference, &found->back_references) lists->ends[reference->held]++;
    count_to_starts(lists->ends, found->count);
    TL_EACH(const tl_back_reference, reference, &found->back_references) {
        lists->heads[lists->ends[reference->held]++] = reference->head;
    }
    TL_RELEASE(arena, &found->back_references);
    return true;
}

// `above` is a forest of the numbers already done, and `least` has the one with the least semidominator on
// the way there. It takes the place of the lists' ends as those are passed.
static void find_semidominators(tl_shared_objects *found, back_lists lists, uint32_t *above) {
    tl_ancestor *semis = found->forks;
    uint32_t *least = lists.ends;
    for (uint32_t number = found->count - 1; number; number--) {
        tl_ancestor semi = semis[number];
        for (uint32_t i = lists.ends[number - 1]; i < lists.ends[number] && tl_ancestor_depth(semi); i++) {
            for (uint32_t at = lists.heads[i]; at > number; at = above[at]) {
                uint32_t next = above[at];
                if (next > number) { // Path halving.
                    if (semis[least[next]] < semis[least[at]]) least[at] = least[next];
                    above[at] = above[next];
                }
                semi = TL_MIN(semi, semis[least[at]]);
            }
        }
        semis[number] = semi;
        least[number] = number;
        above[number] = found->parents[number];
    }
}

// Each parent becomes the head of the immediate dominator. Skew-binary jumps keep the climb short on a long
// list.
static void climb_to_dominators(tl_shared_objects *found, uint32_t *jumps, uint32_t *levels) {
    uint32_t *heads = found->parents;
    const uint32_t *depths = found->depths;
    jumps[0] = levels[0] = 0;
    for (uint32_t number = 1; number < found->count; number++) {
        uint32_t head = heads[number], semi = tl_ancestor_depth(found->forks[number]);
        if (!semi) head = 0;
        if (depths[head] > semi) {
            while (depths[heads[head]] > semi) head = depths[jumps[head]] > semi ? jumps[head] : heads[head];
            found->forks[number] = TL_MIN(found->forks[number], found->forks[head]);
            head = heads[head];
        }
        heads[number] = head;
        levels[number] = levels[head] + 1;
        uint32_t far = jumps[head];
        jumps[number] = levels[head] - levels[far] == levels[far] - levels[jumps[far]] ? jumps[far] : head;
    }
}

// Leaves each shared object's immediate dominator in `numbers`, or TL_NONE if no root reaches it.
static bool dominate_shared(tl_arena *arena, tl_shared_objects *found) {
    back_lists lists;
    if (!group_back_references(arena, found, &lists)) return false;
    uint32_t *above = TL_BLOCK(arena, uint32_t, found->count);
    if (!above) return false;
    find_semidominators(found, lists, above);
    climb_to_dominators(found, above, lists.ends);
    for (uint32_t rank = 0; rank < found->marks.shared_count; rank++)
        found->numbers[rank] = found->numbers[rank] ? (uint32_t)found->forks[found->numbers[rank]] : TL_NONE;
    void *done_with[] = {lists.ends, lists.heads, above, found->parents, found->depths, found->forks};
    for (size_t i = 0; i < TL_COUNT_OF(done_with); i++) tl_block_free(arena, done_with[i]);
    return true;
}

// Also replaces each holder by its rank.
static bool count_lists(tl_arena *arena, uint32_t *holders, uint32_t count, tl_dominators *tree) {
    uint32_t objects = tree->heap->object_count;
    if (!(tree->listed.bits = tl_new_bits(arena, objects))) return false;
    for (uint32_t i = 0; i < count; i++)
        if (holders[i] != TL_NONE) tl_set_bit(tree->listed.bits, holders[i]);
    if (!tl_rank_bits(arena, &tree->listed, objects) ||
        !(tree->list_starts = TL_BLOCK(arena, uint32_t, (size_t)tree->listed.count + 1)))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (holders[i] != TL_NONE) tree->list_starts[(holders[i] = tl_rank(&tree->listed, holders[i])) + 1]++;
    count_to_starts(tree->list_starts + 1, tree->listed.count);
    return true;
}

static bool list_shared(tl_arena *arena, const tl_shared_objects *found, tl_dominators *tree) {
    uint32_t *holders = found->numbers;
    if (!count_lists(arena, holders, found->marks.shared_count, tree) ||
        !(tree->lists = TL_BLOCK(arena, uint32_t, found->count)))
        return false;
    uint32_t *next_free = tree->list_starts + 1; // Each ends up as the start of the next list.
    for (uint32_t first = 0, rank = 0; rank < found->marks.shared_count; first += sizeof(uint64_t)) {
        uint64_t shared = tl_load_u64(tree->marks + first) & TL_EACH_BYTE * TL_MARK_SHARED;
        for (; shared; shared &= shared - 1, rank++)
            if (holders[rank] != TL_NONE)
                tree->lists[next_free[holders[rank]]++] = first + tl_lowest_bit(shared) / 8;
    }
    tl_block_free(arena, holders);
    return true;
}

bool tl_find_dominators(tl_arena *arena, const tl_heap *heap, tl_dominators *dominators) {
    tl_shared_objects found;
    if (!tl_progress(arena->diag, TASK, 0, PHASES) || !tl_search_shared_objects(arena, heap, &found))
        return false;
    *dominators = (tl_dominators){.heap = heap, .marks = found.marks.marks};
    return tl_progress(arena->diag, TASK, 1, PHASES) && dominate_shared(arena, &found) &&
           tl_progress(arena->diag, TASK, 2, PHASES) && list_shared(arena, &found, dominators);
}
