#include "model/stack_order.h"

#include "base/parallel.h"

enum {
    LEAST_STACKS_PER_THREAD = 2048,
    GROUPS_PER_THREAD = 8,
    KEYS_AT_ONCE = 32
};

// Stacks that are the same for `depth` frames from the root.
typedef struct {
    uint32_t first, count, depth;
} stack_group;

typedef TL_ARRAY(stack_group) group_array;

// It sorts in rounds, on keys that each pack a few frames. That reads each stack once a round; comparing
// whole stacks would read two for every comparison.
typedef struct {
    const tl_stack_list *list;
    tl_stack_order order;
    unsigned bits, levels; // Of each frame in a key, and how many frames it holds.
    group_array shares;    // Small enough to be shared among the threads.
} sorter;

static tl_stack stack_at(const sorter *self, size_t position) {
    return tl_profile_stack(self->list->profile, self->list->stacks[self->order.items[position].index]);
}

// Ranks count from 1 here, and 0 is beyond the leaf.
static uint64_t key_of(const sorter *self, tl_stack stack, uint32_t depth) {
    uint32_t left = stack.depth - depth, levels = TL_MIN(left, self->levels);
    uint64_t key = 0;
    for (uint32_t level = 0; level < levels; level++)
        key = key << self->bits | (self->list->rank_of_frame[stack.frames[left - 1 - level]] + 1);
    return levels ? key << (self->levels - levels) * self->bits : 0;
}

// Three look-ups lead to a stack's frames, and each may wait for memory. Those of several stacks can wait
// together.
static void load_keys(const sorter *self, stack_group group) {
    for (size_t first = group.first, end = first + group.count; first < end; first += KEYS_AT_ONCE) {
        size_t count = TL_MIN(end - first, KEYS_AT_ONCE);
        tl_stack stacks[KEYS_AT_ONCE];
        for (size_t i = 0; i < count; i++) stacks[i] = stack_at(self, first + i);
        for (size_t i = 0; i < count; i++) {
            uint32_t left = stacks[i].depth - group.depth;
            __builtin_prefetch(stacks[i].frames + left - TL_MIN(left, 1));
            __builtin_prefetch(stacks[i].frames + left - TL_MIN(left, 2 * self->levels));
        }
        for (size_t i = 0; i < count; i++)
            self->order.items[first + i].key = key_of(self, stacks[i], group.depth);
    }
}

// Of two different keys.
static uint32_t common_levels(const sorter *self, uint64_t a, uint64_t b) {
    return self->levels - 1 - (63 - (unsigned)__builtin_clzll(a ^ b)) / self->bits;
}

// Sorts the group by one key, and adds the runs that need another round to `pending`.
static bool sort_round(const sorter *self, tl_arena *scratch, stack_group group, group_array *pending) {
    tl_keyed *items = self->order.items + group.first;
    uint32_t *common = self->order.common + group.first;
    load_keys(self, group);
    if (!tl_sort_by_key(scratch, items, group.count)) return false;
    for (uint32_t first = 0, end = 0; first < group.count; first = end) {
        end = (uint32_t)tl_end_of_key(items, group.count, first);
        if (first) common[first] = group.depth + common_levels(self, items[first - 1].key, items[first].key);
        bool has_ended = items[first].key % (UINT64_C(1) << self->bits) == 0;
        for (uint32_t i = first + 1; has_ended && i < end; i++)
            common[i] = stack_at(self, group.first + i).depth;
        stack_group run = {group.first + first, end - first, group.depth + self->levels};
        if (!has_ended && run.count > 1 && !TL_PUSH(scratch, pending, run)) return false;
    }
    return true;
}

// Groups of at most `small` stacks are left in `shares`.
static bool sort_group(sorter *self, tl_arena *scratch, stack_group whole, size_t small) {
    group_array pending = {0};
    bool ok = TL_PUSH(scratch, &pending, whole);
    while (ok && pending.count) {
        stack_group group = pending.items[--pending.count];
        ok = small && group.count <= small ? TL_PUSH(scratch, &self->shares, group)
                                           : sort_round(self, scratch, group, &pending);
    }
    TL_RELEASE(scratch, &pending);
    return ok;
}

static bool sort_share(void *context, size_t part, tl_arena *arena) {
    sorter *self = context;
    return sort_group(self, arena, self->shares.items[part], 0);
}

bool tl_order_stacks(tl_arena *arena, const tl_stack_list *list, tl_stack_order *order) {
    *order = (tl_stack_order){TL_BLOCK(arena, tl_keyed, list->count), TL_BLOCK(arena, uint32_t, list->count)};
    if (!order->items || !order->common) return false;
    for (uint32_t i = 0; i < list->count; i++) order->items[i].index = i;
    sorter self = {list, *order, .bits = 1};
    while (list->rank_count >> self.bits) self.bits++;
    self.levels = 64 / self.bits;
    size_t threads = tl_part_count(arena->diag, list->count, LEAST_STACKS_PER_THREAD);
    tl_arena scratch = tl_arena_new(arena->diag);
    bool ok = sort_group(&self, &scratch, (stack_group){0, (uint32_t)list->count, 0},
                         threads > 1 ? list->count / threads / GROUPS_PER_THREAD : 0) &&
              tl_run_parts(&scratch, self.shares.count, sort_share, &self);
    tl_arena_free(&scratch);
    return ok;
}
